"""`./course slides`: a deck for each lesson, and its speaker's notes."""

import argparse
from pathlib import Path

from grading.command import Commands, add_command
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.files import write_together

_MARK = b"<!-- Written by ./course slides -->\n"


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "slides",
        _run,
        summary="For instructors: write each lesson's slides and speaker's notes, as HTML.",
        example="./course slides ../slides --lessons 03-07",
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--lessons", metavar="NN,NN-NN", help="default: all, with the extras")


def _run(options: argparse.Namespace) -> int:
    from grading.setup.packages import install_missing
    from grading.teaching import decks, pandoc
    from grading.teaching.sources import chosen_lessons

    folder = options.folder
    written = {lesson: decks.deck_of(lesson) for lesson in chosen_lessons(options.lessons)}
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file; name a folder")
    install_missing([pandoc.PANDOC])
    pages: dict[Path, bytes] = {}
    for lesson, deck in written.items():
        pages[folder / f"{lesson.name}.html"] = pandoc.slides_page(lesson, deck)
        if decks.without_notes(deck) != deck:
            pages[folder / "notes" / f"{lesson.name}.html"] = pandoc.notes_page(lesson, deck)
        if not (source := decks.slides_file(lesson)).exists():
            print(f"There is no {paths.shown(source)}, so that deck is a plain one, from the page.")
    for path in filter(Path.exists, pages):
        if not path.read_bytes().endswith(_MARK):
            raise CourseError(f"{path} was not written by this command; choose another folder")
    write_together({path: page + _MARK for path, page in pages.items()})
    print(f"Wrote {len(written)} deck{'s' * (len(written) != 1)} to {folder}.")
    if len(pages) > len(written):
        print(f"The speaker's notes, which are not for students, are in {folder / 'notes'}.")
    return 0
