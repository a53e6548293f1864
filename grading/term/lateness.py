"""When work was handed in. A download's files do not say, so it comes from other lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from grading.documents.text import comparable, number
from grading.system import paths
from grading.system.errors import CourseError
from grading.term import clock
from grading.term.graded import Work
from grading.term.people import person_in
from grading.term.questions import WHEN, Question
from grading.term.roster import Person, Roster
from grading.term.settings import Assignment, Term
from grading.term.sheets import Columns, table_with_any
from grading.term.worksheets import Participant

ON_TIME = "on time"
_TIME_COLUMNS = ("submitted", "submission time", "submitted at", "submitted date", "handed in")


@dataclass(frozen=True)
class Lateness:
    """With no `days`, `question` asks for them. `warning` is for the instructor."""

    days: int | None = 0
    handed_in: datetime | None = None
    question: Question | None = None
    warning: str = ""


def _listed_times(
    term: Term, assignment: Assignment, roster: Roster
) -> dict[Person, list[datetime]]:
    """Of several rows for one person, the last upload counts, as it does in grading."""
    if assignment.times is None:
        return {}
    table = table_with_any(assignment.times, _TIME_COLUMNS)
    columns, times = Columns(table), dict[Person, list[datetime]]()
    titles = {comparable(assignment.name), comparable(assignment.title)}
    is_shared = columns.has("assignment", "assignment name")
    for row in table.rows:
        title = comparable(columns.first(row, "assignment", "assignment name"))
        text = columns.first(row, *_TIME_COLUMNS).strip("-")
        if is_shared and not title:
            raise table.error(row, "it names no assignment")
        if is_shared and title not in titles:
            if not any(title in map(comparable, (one.name, one.title)) for one in term.assignments):
                raise table.error(row, f"the term has no assignment {title!r}")
        elif text:
            listed = person_in(columns, row)
            try:
                instants = clock.readings(text, term.zone)
                person = roster.same_as(listed)
                # An export also lists those who have left. Only a late row must not be lost.
                if person is None and instants[-1] > assignment.due:
                    if not listed.id:
                        raise ValueError('it names nobody under "student", "id" or "email"')
                    person = roster.named(listed.id)
            except ValueError as error:
                raise table.error(row, str(error)) from error
            if person:
                times[person] = max(instants, times.get(person, instants))
    return times


class HandInTimes:
    """The instructor's answer comes first, then the file `times`, then Moodle's worksheet."""

    def __init__(
        self, term: Term, assignment: Assignment, roster: Roster, listed: Sequence[Participant]
    ) -> None:
        self._term, self._assignment, self._roster = term, assignment, roster
        self._times = _listed_times(term, assignment, roster)
        self._by_id = {each.id: each for each in listed}
        self._by_person = {roster.same_as(each.person): each for each in listed}

    def participant(self, person: Person, work: Work | None) -> Participant | None:
        """Their row in Moodle's worksheet."""
        if work and work.student.platform == "moodle":
            return self._by_id.get(work.student.id)
        return self._by_person.get(person)

    def _question(self, person: Person, text: str = "") -> Question:
        return Question(WHEN, self._assignment.name, person.name, person.id, text)

    def _in_worksheet(self, participant: Participant | None) -> list[datetime]:
        if not (participant and participant.handed_in):
            return []
        try:
            return clock.readings(participant.handed_in, self._term.zone)
        except ValueError as error:
            if not self._term.penalty.amount:
                return []
            raise CourseError(
                f"{paths.shown(participant.file)}, participant {participant.id}: {error}. "
                f'Give {self._assignment.name} a "worksheet" as Moodle wrote it'
            ) from error

    def lateness(self, person: Person, work: Work, deadline: datetime) -> Lateness:
        """Work that no list has and no platform flags is on time."""
        zone, participant = self._term.zone, self.participant(person, work)
        if answer := self._roster.decisions.answers.get(self._question(person).key):
            if comparable(answer.text) == ON_TIME:
                return Lateness()
            try:
                handed_in = clock.moment(answer.text, zone)
            except ValueError as error:
                raise answer.error(f'{error}; "{ON_TIME}" also works') from error
            return Lateness(clock.days_late(handed_in, deadline, zone), handed_in)
        instants = self._times.get(person) or self._in_worksheet(participant)
        days = {clock.days_late(instant, deadline, zone) for instant in instants}
        is_flagged = work.is_flagged_late or bool(participant and participant.is_late)
        if len(days) == 1:
            warning = ""
            if is_flagged and instants[-1] <= self._assignment.due:
                warning = (
                    f"{self._assignment.name}: the platform calls {person} late, but "
                    f"{clock.shown(instants[0], zone)} is on time; check the due date and the zone"
                )
            return Lateness(days.pop(), instants[0], warning=warning)
        if not (instants or is_flagged):
            return Lateness()
        if not self._term.penalty.amount:
            return Lateness(None)
        if instants:
            reason = "The clocks went back in the hour in which it came, so add the offset."
        elif participant and participant.is_late:
            reason = f'Moodle says "{participant.status}", by its own deadline.'
        else:
            reason = "It is flagged as late."
        if work.extra and work.extra < 0:
            reason += f" overrides.csv already takes off {number(-work.extra)}."
        # With the T, a spreadsheet does not rewrite the date in its own way.
        text = (
            f"When was this handed in? {reason} It was due {clock.shown(deadline, zone)}. "
            f'Give a time such as {deadline.astimezone(zone):%Y-%m-%dT%H:%M}, or "{ON_TIME}".'
        )
        return Lateness(None, question=self._question(person, text))
