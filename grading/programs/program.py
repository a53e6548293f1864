"""The files and flags that a user names."""

import re
from dataclasses import dataclass
from pathlib import Path

from grading.system import paths
from grading.system.errors import CourseError
from grading.toolchain.lesson_file import why_not_text
from grading.toolchain.mpi import Mpi

_SUFFIXES = (".cu", ".cpp", ".cc", ".cxx", ".c")


@dataclass(frozen=True)
class Program:
    """Paths are as the user typed them."""

    sources: tuple[Path, ...]
    include_folders: tuple[Path, ...] = ()
    macros: tuple[str, ...] = ()
    nvcc_flags: tuple[str, ...] = ()
    checked: bool = True
    player: Path | None = None  # The library that has main(), if the source is a lesson's.
    mpi: Mpi | None = None

    @property
    def preprocessor_flags(self) -> list[str]:
        """They hold in any working directory."""
        folders = [f"-I{folder.absolute()}" for folder in self.include_folders]
        folders.append(f"-I{paths.ROOT / 'common'}")  # For the lessons' cuda/check.cuh.
        folders += self.mpi.preprocessor_flags if self.mpi else []
        return [*folders, *(f"-D{macro}" for macro in self.macros)]

    @property
    def exports(self) -> Path:
        """A version script: what its libraries may call."""
        script = "worker/lesson.map" if self.player else "emulator/driver/program.map"
        return paths.ROOT / "common" / script

    @property
    def links_device_code(self) -> bool:
        """One file's kernel may call another's function."""
        return sum(source.suffix.lower() == ".cu" for source in self.sources) > 1

    def check(self) -> None:
        """Raises CourseError for what a compiler would explain badly."""
        for source in self.sources:
            _check_source(source)
        if len({source.resolve() for source in self.sources}) < len(self.sources):
            raise CourseError("one of the files is named twice")
        for folder in self.include_folders:
            if not folder.is_dir():
                raise CourseError(f"-I takes a folder, and {folder} is none")
        for macro in self.macros:
            if not re.fullmatch(r"[A-Za-z_]\w*([(=].*)?", macro):
                raise CourseError(f"-D takes NAME or NAME=VALUE, not {macro!r}")


def _check_source(source: Path) -> None:
    if source.suffix.lower() not in _SUFFIXES:
        raise CourseError(
            f"{source} is no source file, whose name ends in {', '.join(_SUFFIXES)}. "
            "A header needs only #include, and the program's own arguments go after --"
        )
    if re.search(r'["\\\n]', str(source.absolute())):
        raise CourseError(f'nvcc cannot take a path with " or \\ in it, like {source.absolute()}')
    if not source.is_file():
        raise CourseError(f"there is no file {source}")
    with source.open("rb") as file:
        if form := why_not_text(file.read(4096)):
            raise CourseError(f"{source} is {form}. Save it as UTF-8 plain text")
