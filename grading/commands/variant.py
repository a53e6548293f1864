"""`./course variant`: a student's own version of a lesson."""

import argparse
from pathlib import Path

from grading.command import Commands, add_command
from grading.documents.text import comparable
from grading.lessons.manifest import Lesson, find_lesson, load_course
from grading.lessons.own_version import Versions, has_versions, id_file, own_version, versions_of
from grading.lessons.variants import Variant
from grading.system.errors import CourseError
from grading.system.files import write_atomically


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "variant",
        _run,
        summary="Show your own version of a lesson, if your class has such.",
        example="./course variant 03 --id 4021",
    )
    add = parser.add_argument
    add("lesson", nargs="?", metavar="NN", help="default: every lesson that has versions")
    add("--id", metavar="ID", help="your id, login or e-mail address. It is remembered")
    add = parser.add_argument_group("for instructors").add_argument
    add("--term", type=Path, metavar="FILE", help="show the version of the student with that --id")
    add("--solution", action="store_true", help="print that student's solution")


def _from_the_term(path: Path, identifier: str | None) -> Versions:
    # Imported here, so that a student's commands do not wait for them.
    from grading.term.settings import read_term
    from grading.term.versions import ClassVersions

    if identifier is None:
        raise CourseError("--term needs --id, to say which student")
    versions = ClassVersions(read_term(path))
    people = [
        person
        for person in versions.roster.people
        if comparable(identifier) in map(comparable, (*person.identifiers, person.name))
    ]
    if len(people) != 1:
        raise CourseError(f"{len(people)} students on the roster are called {identifier!r}")
    return versions.of_person(people[0])


def _own(course: list[Lesson], identifier: str | None) -> Versions:
    if not (varied := [one for one in course if has_versions(one) and not one.is_blank]):
        raise CourseError("in this copy of the course, everybody plays Conway's Life")
    if identifier is not None:
        if versions_of(identifier) is None:
            raise CourseError(
                f"{identifier!r} is not on the class's list. Try your id, login or e-mail address "
                "as the learning platform has it, or ask your instructor"
            )
        write_atomically(id_file(), f"{identifier}\n".encode())
    own = {one.name: code for one in varied if (code := own_version(one))}
    if not own:
        raise CourseError("say who you are first: ./course variant --id ID")
    return own


def _run(options: argparse.Namespace) -> int:
    course = load_course()
    if options.solution and not (options.term and options.lesson):
        raise CourseError("--solution needs a lesson, --term and --id")
    wanted = find_lesson(course, options.lesson).first_form if options.lesson else None
    versions = (
        _from_the_term(options.term, options.id) if options.term else _own(course, options.id)
    )
    lessons = [one for one in course if one.name in versions and wanted in (None, one)]
    if not lessons:
        print(f"In {wanted.name if wanted else 'every lesson'}, everybody plays Conway's Life.")
        return int(options.solution)
    show = Variant.solution if options.solution else Variant.task
    print("\n\n".join(show(Variant.parse(versions[one.name]), one).rstrip() for one in lessons))
    return 0
