"""`./course quiz`: the bank of quiz questions, for Moodle or Canvas."""

import argparse
from pathlib import Path

from grading.command import Commands, add_command
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.files import check_zip_target, write_atomically


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "quiz",
        _run,
        summary="For instructors: write quiz questions that Moodle or Canvas imports.",
        example="./course quiz ../questions.xml --lessons 03-07",
    )
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="NAME.xml for Moodle, or NAME.zip for Canvas"
    )
    parser.add_argument("--lessons", metavar="NN,NN-NN", help="default: all, with the extras")


def _run(options: argparse.Namespace) -> int:
    from grading.teaching import canvas, moodle
    from grading.teaching.bank import quiz_file, read_questions
    from grading.teaching.sources import chosen_lessons

    file, kind = options.file, options.file.suffix.lower()
    if kind == ".zip":
        check_zip_target(file, canvas.COMMENT)
    elif kind != ".xml":
        raise CourseError(f"the name must end in .xml for Moodle or .zip for Canvas, unlike {file}")
    elif file.exists() and not (file.is_file() and moodle.MARK in file.read_bytes()):
        raise CourseError(f"{file} exists and was not written by this command; choose another name")
    sources = {lesson: quiz_file(lesson) for lesson in chosen_lessons(options.lessons)}
    bank = [(lesson, read_questions(path)) for lesson, path in sources.items() if path.exists()]
    absent = [path for path in sources.values() if not path.exists()]
    if not bank:
        raise CourseError(f"this copy of the course has no {paths.shown(absent[0])}")
    write_atomically(file, canvas.canvas_qti(bank) if kind == ".zip" else moodle.moodle_xml(bank))
    for path in absent:
        print(f"There is no {paths.shown(path)}, so that lesson has no questions.")
    count = sum(len(questions) for _, questions in bank)
    how = "Canvas as a QTI .zip file" if kind == ".zip" else "Moodle's question bank as Moodle XML"
    print(f"Wrote {count} question{'s' * (count != 1)} to {file}. Import it into {how}.")
    return 0
