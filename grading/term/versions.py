"""Which version of each lesson every student of a term has."""

from collections import Counter
from collections.abc import Iterator, Sequence

from grading.classroom.students import Student
from grading.lessons.manifest import Lesson, load_course, named_lessons
from grading.lessons.own_version import Versions, listing_of
from grading.lessons.variants import Variant, variant_edits
from grading.system.errors import CourseError
from grading.term import first_ids
from grading.term.roster import Person, Roster, roster_of
from grading.term.secret import read_secret
from grading.term.settings import Term


def varied_lessons(term: Term) -> list[Lesson]:
    """In their first forms. An assignment's other lessons are the same for everybody."""
    course, varied = load_course(), dict[str, Lesson]()
    for assignment in filter(lambda one: one.variants, term.assignments):
        lessons = (one.first_form for one in named_lessons(course, assignment.lessons))
        if not (own := {one.name: one for one in lessons if variant_edits(one).exists()}):
            able = [
                one.number for one in course if variant_edits(one).exists() and not one.is_blank
            ]
            raise CourseError(
                f"assignment {assignment.name} asks for variants, which none of its lessons has; "
                f"these do: {', '.join(able) or 'none in this copy'}"
            )
        varied |= own
    for assignment in filter(lambda one: not one.variants, term.assignments):
        for lesson in named_lessons(course, assignment.lessons):
            if lesson.first_form.name in varied:
                raise CourseError(
                    f"assignment {assignment.name} needs variants = yes, since another gives them "
                    f"to lesson {lesson.first_form.number}, and a handout has one task for a lesson"
                )
    return list(varied.values())


class ClassVersions:
    """The handout, `grade` and Gradescope all take them from here."""

    def __init__(
        self, term: Term, roster: Roster | None = None, *, may_create_secret: bool = False
    ) -> None:
        """`roster` is the term's, for a caller that has read it already."""
        self.lessons = varied_lessons(term)
        self.roster = roster or roster_of(term)
        self._secret = read_secret(term, may_create=may_create_secret) if self.lessons else b""
        self._ids = first_ids.FirstIds(term.out / first_ids.FILE, self.roster.people)

    def of_person(self, person: Person) -> Versions:
        """For all the term's lessons that have versions."""
        id_ = self._ids.of(person)
        return {one.name: Variant.drawn(self._secret, id_, one).code for one in self.lessons}

    def as_graded(self, person: Person, lessons: Sequence[Lesson]) -> set[str]:
        """What `Work.versions` gives for their work, if it was graded rightly."""
        own = self.of_person(person)
        varied = (one for one in lessons if one.first_form.name in own)
        return {f"{one.number}={own[one.first_form.name]}" for one in varied}

    def of_student(self, assignment: str, student: Student, lesson: Lesson) -> str | None:
        """Empty for a lesson without versions. None if the submission is not surely anybody's."""
        name = lesson.first_form.name
        if all(one.name != name for one in self.lessons):
            return ""
        person = self.roster.person_of(student, assignment)
        return self.of_person(person)[name] if person else None

    def hand_out(self, lessons: Sequence[Lesson]) -> bytes | None:
        """The list for a copy of the course with these lessons. None if none has versions."""
        names = {one.first_form.name for one in lessons} & {one.name for one in self.lessons}
        if not names:
            return None
        self._ids.keep()
        drawn = ((person.identifiers, self.of_person(person)) for person in self.roster.people)
        return listing_of((ids, {name: own[name] for name in sorted(names)}) for ids, own in drawn)

    def coincidences(self) -> Iterator[str]:
        """There are 3.5 million versions, so in a large class two students may draw the same."""
        drawn = [(person, self.of_person(person)) for person in self.roster.people]
        for lesson in self.lessons:
            uses = Counter(own[lesson.name] for _, own in drawn)
            for code in (code for code, count in uses.items() if count > 1):
                names = " and ".join(
                    person.name for person, own in drawn if own[lesson.name] == code
                )
                yield f"{names} have drawn the same version of lesson {lesson.number}"
