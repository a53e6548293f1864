"""Tells which person on the roster a submission is from, and never guesses."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from grading.classroom.students import Student
from grading.documents.text import comparable
from grading.term.people import Person, id_key, read_people
from grading.term.questions import WHO, Answer, Decisions
from grading.term.settings import Term
from grading.term.worksheets import Participant, participants_of

__all__ = ["IGNORE", "Person", "Roster", "roster_of"]

IGNORE = "ignore"
# What a file's name may hold beside its owner's, and still be nobody else's.
_FILLER = re.compile(
    r"(hw|homework|lab|lesson|week|assignment|submission|life|cuda|final|late|copy)\d*"
    r"|v\d|\d{1,2}[a-c]?"
)


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _name_keys(name: str) -> set[str]:
    """With the family name first or last, and nothing between the words, as Canvas has it."""
    words = _words(name)
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def _only(people: Iterable[Person]) -> Person | None:
    distinct = set(people)
    return distinct.pop() if len(distinct) == 1 else None


class Roster:
    """The class, and the instructor's decisions about whose work is whose."""

    def __init__(
        self, people: Sequence[Person], decisions: Decisions, listed: Iterable[Participant] = ()
    ) -> None:
        self.people = sorted(people, key=lambda person: (comparable(person.name), person.id))
        self.decisions = decisions
        self._by_id = {id_key(person.id): person for person in people}
        self._by_canvas_id = {id_key(one.canvas_id): one for one in people if one.canvas_id}
        self._by_identifier: dict[str, set[Person]] = {}
        self._by_name: dict[str, set[Person]] = {}
        self._by_handle: dict[str, set[Person]] = {}  # Identifiers, as a file's name has them.
        for person in people:
            for key in _name_keys(person.name):
                self._by_name.setdefault(key, set()).add(person)
            for identifier in person.identifiers:
                self._by_identifier.setdefault(id_key(identifier), set()).add(person)
                for handle in (identifier, identifier.partition("@")[0]):
                    self._by_handle.setdefault(id_key("".join(_words(handle))), set()).add(person)
        self._by_handle.pop("", None)
        self._participants = {(one.id, *_words(one.person.name)): one.person for one in listed}
        self._decided: dict[tuple[str, ...], dict[str, Answer]] = {}
        for (about, assignment, *student), answer in decisions.answers.items():
            if about == WHO:
                self._decided.setdefault(tuple(student), {})[assignment] = answer

    def with_id(self, id_: str) -> Person | None:
        """By `Person.id` alone."""
        return self._by_id.get(id_key(id_))

    def named(self, typed: str) -> Person:
        """The person whom the instructor means. Raises ValueError."""
        with_id = re.fullmatch(r".*\((.+)\)", typed)
        key = "".join(_words(typed))
        found = self._by_identifier.get(
            id_key(with_id[1] if with_id else typed)
        ) or self._by_name.get(key, set()) | self._by_handle.get(id_key(key), set())
        if person := self.with_id(with_id[1] if with_id else typed) or _only(found):
            return person
        problem = "could be several people" if found else "is not on the roster"
        close = " or ".join(map(str, self.candidates(typed)))
        raise ValueError(f"{typed!r} {problem}{f'; did you mean {close}?' if close else ''}")

    def same_as(self, other: Person) -> Person | None:
        """The person who is this row of another list, such as a worksheet."""
        found = [self._by_identifier.get(id_key(each), set()) for each in other.identifiers]
        if any(found):
            return _only(set.intersection(*filter(None, found)))
        if not other.identifiers:
            return self._by_loose_name(other.name)
        person = _only(self._by_name.get("".join(_words(other.name)), ()))
        # A namesake from outside the class has another address.
        return None if person and person.email and other.email else person

    def _answers(self, student: Student, assignment: str) -> list[Answer]:
        answers = self._decided.get((id_key(student.name), id_key(student.id)), {})
        if own := answers.get(id_key(assignment)) or answers.get(""):
            return [own]
        # With no id, next week's smith.zip may be the other Smith's.
        return list(answers.values()) if student.id or not assignment else []

    def is_ignored(self, student: Student, assignment: str = "") -> bool:
        """Whether the instructor has said that it is to count for nobody."""
        answers = self._answers(student, assignment)
        return bool(answers) and all(comparable(each.text) == IGNORE for each in answers)

    def _meant(self, answer: Answer) -> Person | None:
        try:
            return None if comparable(answer.text) == IGNORE else self.named(answer.text)
        except ValueError as error:
            raise answer.error(f'{error} (give an id from the roster, or "{IGNORE}")') from error

    def person_of(self, student: Student, assignment: str = "") -> Person | None:
        """None for no match, a doubtful one, or work that the instructor said to ignore."""
        if answers := self._answers(student, assignment):
            return _only(filter(None, map(self._meant, answers)))
        namesakes = self._by_name.get("".join(_words(student.name)), set())
        if student.platform == "canvas":
            if person := self._by_canvas_id.get(id_key(student.id)):
                return person
            # Any other kind of id could equal Canvas's by chance, so the name has to agree.
            numbered = self._by_identifier.get(id_key(student.id), set())
            return _only(each for each in namesakes & numbered or namesakes if not each.canvas_id)
        if student.platform == "moodle":
            listed = self._participants.get((student.id, *_words(student.name)))
            return self.same_as(listed) if listed else _only(namesakes)
        return self._by_loose_name(student.name) if student.platform == "none" else None

    def names_of(self, assignment: str, student: Student) -> tuple[str, ...]:
        """All that the roster calls the owner of a submission."""
        person = self.person_of(student, assignment)
        return (person.name, *person.identifiers) if person else ()

    def _by_loose_name(self, name: str) -> Person | None:
        if exact := self._by_identifier.get(id_key(name)):
            return _only(exact)
        words = _words(name)[:20]
        whole = "".join(words)
        if found := self._by_name.get(whole, set()) | self._by_handle.get(id_key(whole), set()):
            return _only(found)
        covered: dict[Person, set[int]] = {}
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                key = "".join(words[start:end])
                if _FILLER.fullmatch(key) or (key.isdecimal() and len(key) < 4):
                    continue
                for index in (self._by_name, self._by_handle):
                    for person in index.get(id_key(key), ()):
                        covered.setdefault(person, set()).update(range(start, end))
        if (owner := _only(covered)) is None:
            return None
        rest = (word for at, word in enumerate(words) if at not in covered[owner])
        return owner if all(map(_FILLER.fullmatch, rest)) else None

    def candidates(self, name: str) -> list[Person]:
        """A few people with a like name, for a person to choose from."""
        key = "".join(_words(name))[:100]
        keys = [*self._by_name, *self._by_handle]
        close = [key] if key in keys else difflib.get_close_matches(key, keys, n=6, cutoff=0.7)
        close += [each for each in keys if len(key) > 2 and each.startswith(key)][:6]
        groups = (self._by_name.get(one, set()) | self._by_handle.get(one, set()) for one in close)
        return list(dict.fromkeys(one for group in groups for one in sorted(group, key=str)))[:3]


def roster_of(term: Term) -> Roster:
    """With what Moodle's worksheets and the answers in `questions.csv` add to it."""
    listed = (one for assignment in term.assignments for one in participants_of(assignment))
    return Roster(read_people(term.roster), Decisions(term.out), listed)
