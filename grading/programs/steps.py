"""Runs a compiler's steps in a cache, so that an unchanged program is not built again."""

import hashlib
import json
import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from grading.programs.program import Program
from grading.system import paths
from grading.system.cores import usable_cores
from grading.system.errors import CourseError
from grading.system.faults import MachineError, fault_in_output
from grading.system.memo import fingerprint, memo_in
from grading.system.process import run_limited
from grading.toolchain.lacking import LAUNCH_IN_KERNEL
from grading.toolchain.nvcc import settings

_SECONDS = 1800
_KEPT_STEPS = 300
_KEPT_SECONDS = 3600  # Anything younger may belong to a program that is being built.
# These slow nvcc down, so it gets each only after it has said these words.
_ON_REQUEST = {
    "--extended-lambda": "requires --extended-lambda",
    "-rdc=true": LAUNCH_IN_KERNEL,
}


class StepError(CourseError):
    """The compiler or the linker refuses the program. `output` is what it said."""

    def __init__(self, output: str) -> None:
        super().__init__(f"the program does not build\n{output.rstrip()}")
        self.output = output


def folder_for(*facts: object) -> Path:
    """The same for the same facts. Old ones are cleared away."""
    cache = paths.build_dir() / "programs"
    folder = cache / fingerprint(*facts)[:20]
    if not folder.exists():
        with suppress(FileNotFoundError):  # Another run is tidying up as well.
            by_age = sorted((each.stat().st_mtime, each) for each in cache.glob("*"))
            for used, old in by_age[:-_KEPT_STEPS]:
                if used < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(old)
    folder.mkdir(parents=True, exist_ok=True)
    folder.touch()
    return folder


def run_step(command: Sequence[str | Path], folder: Path) -> str:
    """Returns the warnings, with files named as the user knows them."""
    finished = run_limited(command, cwd=folder, seconds=_SECONDS, variables={"TMPDIR": "."})
    if finished.status is None:
        raise MachineError(f"compiling takes over {_SECONDS // 60} minutes")
    output = re.sub(r".*\bunit_[0-9a-f]{20}\b.*[:,.]\n", "", finished.output)
    output = re.sub(r"(?m)^(\S.*?)\((\d+)\): ", r"\1:\2: ", output)
    output = output.replace(f"{Path.cwd()}/", "") if Path.cwd().name else output
    if finished.status != 0:
        raise fault_in_output(finished.output, folder) or StepError(output)
    return output


def _run_with_what_it_asks_for(command: Sequence[str], folder: Path) -> str:
    """An empty file in the folder remembers each flag, for the next edit."""
    while True:
        known = [flag for flag in _ON_REQUEST if (folder / flag).exists()]
        try:
            return run_step([*command, *known], folder)
        except StepError as error:
            asked = [flag for flag, words in _ON_REQUEST.items() if words in error.output]
            if set(asked) <= set(known):
                raise
            for flag in asked:
                (folder / flag).touch()


def _digest(files: Iterable[str]) -> str:
    """Of their contents, so that `git checkout` and `touch` cost no compilation."""
    digest = hashlib.sha256()
    for file in files:
        with suppress(OSError):
            digest.update(hashlib.sha256(Path(file).read_bytes()).digest())
    return digest.hexdigest()


def _dependencies(rule: Path) -> list[str]:
    """The files of a Makefile's rule."""
    text = os.fsdecode(rule.read_bytes()).replace("\\\n", " ").partition(":")[2]
    words = re.findall(r"(?:\\ |\S)+", text)
    return [str(rule.parent / re.sub(r"\\([ #])|\$(\$)", r"\1\2", word)) for word in words]


def _compile(compiler: Sequence[str], program: Program, source: Path) -> tuple[Path, str]:
    flags = [*compiler, *program.nvcc_flags, *(["-rdc=true"] * program.links_device_code)]
    folder = folder_for(flags, program.preprocessor_flags, source.absolute())
    unit, built = folder / f"unit_{folder.name}{source.suffix.lower()}", folder / "unit.o"
    with memo_in(folder, fingerprint(settings(), files=[Path(compiler[0])])) as memo:
        if memo.recalled is not None:
            files, digest, warnings = json.loads(memo.recalled)
            if built.exists() and _digest(files) == digest:
                return built, warnings
        built.unlink(missing_ok=True)
        if sys.stderr.isatty():
            sys.stderr.write(f"Compiling {source}\n")
        # nvcc hands its arguments to a shell, and splits them at commas. So it sees none of these.
        unit.write_bytes(b'#include "%s"\n' % bytes(source.absolute()))
        quoted = shlex.join(flag.replace("\\", "\\\\") for flag in program.preprocessor_flags)
        (folder / "flags").write_bytes(os.fsencode(quoted))
        started = unit.stat().st_mtime
        steps = ["-Xcompiler=@flags", "-MD", "-MF", "unit.d", "-c", unit.name, "-o", built.name]
        warnings = _run_with_what_it_asks_for([*flags, *steps], folder)
        files = sorted({str(source.absolute()), *_dependencies(folder / "unit.d")} - {str(unit)})
        # A file that was saved meanwhile may not be the one that was compiled.
        is_sure = all(
            Path(file).exists() and Path(file).stat().st_mtime < started for file in files
        )
        memo.keep(json.dumps([files, _digest(files) if is_sure else "", warnings]))
    return built, warnings


def compile_all(compiler: Sequence[str], program: Program) -> list[Path]:
    """The objects. Warnings are shown on every run, since they are still true."""
    with ThreadPoolExecutor(usable_cores()) as pool:
        compiled = list(pool.map(lambda each: _compile(compiler, program, each), program.sources))
    print("".join(warnings for _, warnings in compiled), end="", file=sys.stderr)
    return [built for built, _ in compiled]


def link(linker: Sequence[str], objects: Sequence[Path], flags: Sequence[str]) -> Path:
    """Returns the executable."""
    folder = folder_for(linker, objects, flags)
    built = folder / "program"
    inputs = [*objects, *(Path(flag) for flag in flags if flag.endswith(".so"))]
    with memo_in(folder, fingerprint(files=inputs)) as memo:
        # Only under the lock, or it would link over a program that another run is starting.
        if memo.recalled is None or not built.exists():
            names = [os.path.relpath(each, folder) for each in objects]
            run_step([*linker, *names, *flags, "-o", built.name], folder)
            memo.keep()
    return built
