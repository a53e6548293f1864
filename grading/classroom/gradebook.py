"""Adds up verdicts and overrides into each student's points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from grading.classroom.overrides import EXTRA, Override
from grading.classroom.selection import Submission
from grading.classroom.students import Student
from grading.classroom.verdict import MISSING, REFUSED, UNDECIDED, Timing, Verdict
from grading.documents.text import number
from grading.lessons.manifest import Lesson


@dataclass(frozen=True)
class Score:
    """One student's result in one lesson."""

    lesson: Lesson
    verdict: Verdict
    override: Override | None = None
    doubt: str = ""  # Why a person has to look at a file that has its verdict.
    on_time: Verdict | None = None  # On the file that a late upload replaced.

    def earned(self, verdict: Verdict) -> float | None:
        """What a verdict is worth in this lesson, if it says."""
        return None if verdict.needs_review else round(verdict.share * self.lesson.points, 2)

    @property
    def points(self) -> float | None:
        """None is a blank that the instructor has to fill."""
        if self.override:
            return self.override.points
        return None if self.doubt else self.earned(self.verdict)

    @property
    def both_uploads(self) -> str:
        """The two results in words, where there are two."""
        if self.on_time is None:
            return ""
        late, punctual = (number(self.earned(one)) or "?" for one in (self.verdict, self.on_time))
        return f"the late upload earns {late}, and the one on time {punctual}"

    @property
    def lost_by_being_late(self) -> bool:
        """Whether the upload on time earns more, or might, and the instructor has not decided."""
        if self.on_time is None or self.override or self.points is None:
            return False
        punctual = self.earned(self.on_time)
        return self.points < (self.lesson.points if punctual is None else punctual)


@dataclass(frozen=True)
class Grade:
    """One student's row."""

    submission: Submission
    scores: list[Score]
    extras: list[Override]
    timings: dict[str, Timing] = field(default_factory=dict)  # By lesson name.
    unused: list[Override] = field(default_factory=list)  # For lessons that are not graded.

    @property
    def student(self) -> Student:
        """Whose row it is."""
        return self.submission.student

    @property
    def extra(self) -> float | None:
        """What the instructor added or took away, if anything."""
        return sum(extra.points for extra in self.extras) if self.extras else None

    @property
    def total(self) -> float | None:
        """Blank while any lesson is, because a sum would count that lesson as a silent zero."""
        points = [score.points for score in self.scores if score.points is not None]
        if len(points) < len(self.scores):
            return None
        return max(0.0, round(sum(points) + (self.extra or 0), 2))

    def to_review(self) -> list[str]:
        """Why lessons are blank, with the lessons that share a reason named together."""
        lessons: dict[str, list[str]] = {}
        for score in self.scores:
            if score.points is None:
                lessons.setdefault(_headline(score), []).append(score.lesson.number)
        return [f"{', '.join(numbers)}: {reason}" for reason, numbers in lessons.items()]

    def unused_overrides(self) -> list[str]:
        """In words."""
        return [
            f"the override for {each.lesson} is not applied, since that lesson is not being graded"
            for each in self.unused
        ]

    def notes(self) -> list[str]:
        """What the instructor may want to know, though it needs no decision."""
        notes = [*self.submission.notes, *self.unused_overrides()]
        if surprises := [each.path for each in self.submission.left_out if not each.expected]:
            more = f" and {len(surprises) - 3} more" if len(surprises) > 3 else ""
            notes.append(f"not taken: {', '.join(surprises[:3])}{more}")
        for score in self.scores:
            if score.on_time:
                notes.append(f"{score.lesson.number}: {score.both_uploads}")
            if score.override:
                notes.append(f"{score.lesson.number}: set to {number(score.points)} by override")
            elif score.verdict.status == REFUSED:
                notes.append(f"{score.lesson.number}: {score.verdict.feedback}")
            timing = self.timings.get(score.lesson.name)
            if timing and timing.problem and not timing.estimated_for:
                problem = timing.problem.strip().partition("\n")[0]
                notes.append(f"{score.lesson.number}: passes, but not on the GPU: {problem}")
        return notes


def _headline(score: Score) -> str:
    verdict = score.verdict
    if verdict.status == UNDECIDED:
        return verdict.feedback.partition("\n")[0]
    if score.doubt:
        return f"{score.doubt}; as it stands it would earn {number(score.earned(verdict)) or '?'}"
    return "uses CUDA that the emulator does not support; see the student's feedback"


def grade_of(
    submission: Submission,
    lessons: Sequence[Lesson],
    verdict_of: Callable[..., Verdict],
    overrides: Sequence[Override] = (),
) -> Grade:
    """`verdict_of` gives the verdict on a lesson's file, from its digest and any version."""
    scores = []
    for lesson in lessons:
        version = list(filter(None, [submission.variants.get(lesson.name)]))
        if lesson.name in submission.sources:
            verdict = verdict_of(lesson, submission.sources[lesson.name], *version)
        elif lesson.name in submission.undecided:
            verdict = Verdict(UNDECIDED, feedback=submission.undecided[lesson.name])
        elif lesson.name in submission.refused:
            verdict = Verdict(
                REFUSED, cause="refused-file", feedback=submission.refused[lesson.name]
            )
        else:
            verdict = Verdict(MISSING, feedback=f"No {lesson.name}/{lesson.file} was handed in.")
        override = next((each for each in overrides if each.lesson == lesson.name), None)
        replaced = submission.on_time.get(lesson.name)
        on_time = verdict_of(lesson, replaced, *version) if replaced else None
        doubt = submission.doubts.get(lesson.name, "")
        scores.append(Score(lesson, verdict, override, doubt, on_time))
    applied = {EXTRA, *(lesson.name for lesson in lessons)}
    return Grade(
        submission,
        scores,
        extras=[each for each in overrides if each.lesson == EXTRA],
        unused=[each for each in overrides if each.lesson not in applied],
    )
