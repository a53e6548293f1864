"""A profile's page, or a finding's, inside a notebook."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grading.documents.markup import tag
from grading.notebook.programs import plain_errors, run_program
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.files import write_if_changed


@dataclass(frozen=True, repr=False)
class Pictures:
    """It has a frame of its own, so that its styles and the notebook's leave each other alone."""

    page: str
    height: int = 760

    def __repr__(self) -> str:
        return "<pictures, which a notebook shows>"

    def _repr_html_(self) -> str:
        style = f"width:100%;height:{self.height}px;border:0"
        return tag(
            "iframe", srcdoc=self.page, sandbox="allow-scripts", style=style, title="Pictures"
        ).source


def pictures_of(words: Sequence[str | Path]) -> Pictures:
    """`words` are those of `./course profile`. A program with a mistake has pictures too."""
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "profile.html")
        try:
            run_program([paths.ROOT / "course", "profile", "--html", page, *words])
        except CourseError:
            if not page.exists():
                raise
        return Pictures(page.read_text("utf-8"))


@plain_errors()
def profile(subject: str | int | Path, *options: str) -> Pictures:
    """The pictures of a file, of a lesson, or of a whole program that is given as text."""
    if not (isinstance(subject, str) and "\n" in subject):
        return pictures_of([str(subject), *options])
    file = paths.build_dir() / "notebook" / "cell.cu"
    write_if_changed(file, subject.lstrip("\n").encode())
    return pictures_of([file, *options])
