"""Each student's folder: their feedback, and the files that it is about."""

import textwrap
from collections.abc import Iterator

from grading.classroom.gradebook import Grade, Score
from grading.classroom.results import ClassResults
from grading.classroom.results_folder import FEEDBACK
from grading.classroom.store import Store
from grading.classroom.verdict import PICTURE, Timing
from grading.documents.text import number

FEEDBACK_FILE = "feedback.txt"
APPEAL = "This folder holds the files that were graded. To grade them again in the same way:"


def _out_of(points: float | None, possible: float) -> str:
    if points is None:
        return "waiting for the instructor's review"
    return f"{number(points)} of {number(possible)} points"


def _lesson_part(score: Score, timing: Timing | None) -> str:
    paragraphs = [score.verdict.feedback.strip("\n")]
    if score.doubt:
        paragraphs.insert(0, f"For the instructor to look at: {score.doubt}.")
    if score.on_time:
        paragraphs.append(f"The latest upload counts: {score.both_uploads}.")
        paragraphs.append(f"The upload that was on time:\n{score.on_time.feedback.rstrip()}")
    step = "call" if score.lesson.kind == "function" else "generation"
    if timing and timing.estimated_for:
        estimate = timing.problem.rstrip() or f"{timing.milliseconds:.3g} ms per {step}."
        paragraphs.append(
            f"Estimated for an {timing.estimated_for}, which changes no points: {estimate}"
        )
    elif timing and timing.problem:
        paragraphs.append(f"On the GPU, which changes no points:\n{timing.problem.rstrip()}")
    elif timing:
        paragraphs.append(f"On the GPU: {timing.milliseconds:.3g} ms per {step}.")
    if score.override:
        reason = f": {score.override.reason}" if score.override.reason else "."
        paragraphs.append(f"The instructor set these points{reason}")
    heading = f"{score.lesson.name}: {score.verdict.status.replace('-', ' ')}"
    # Indented, a student's own output cannot pose as one of the headings.
    body = (textwrap.indent(paragraph, "    ") for paragraph in paragraphs if paragraph)
    return "\n\n".join([f"{heading}, {_out_of(score.points, score.lesson.points)}", *body])


def feedback_text(grade: Grade, results: ClassResults) -> str:
    """What one student is told."""
    conditions = results.conditions
    late = " (handed in late)" if grade.submission.late else ""
    total = _out_of(grade.total, results.possible)
    parts = [
        f"{results.assignment}: {grade.student}{late}\nTotal: {total}",
        *(f"Note: {note}" for note in grade.submission.notes),
        *(_lesson_part(score, grade.timings.get(score.lesson.name)) for score in grade.scores),
        *(f"From the instructor, {each.points:+g} points. {each.reason}" for each in grade.extras),
    ]
    if surprises := [each for each in grade.submission.left_out if not each.expected]:
        parts.append(
            "\n".join(["Not taken:", *(f"    {one.path} {one.reason}" for one in surprises)])
        )
    numbers = ",".join(lesson.number for lesson in results.lessons)
    unsafe = " --no-sandbox" if conditions.confinement == "none" else ""
    own = grade.submission.variants
    versions = [f"{one.number}={own[one.name]}" for one in results.lessons if own.get(one.name)]
    variants = f" --variants {','.join(versions)}" if versions else ""
    parts.append(
        f"Seed: {conditions.seed}\n"
        f"Compiler: {conditions.compiler}\n"
        f"Course version: {conditions.course_version}\n"
        f"{APPEAL}\n"
        f"    ./course grade {results.folder_names[grade.student]} --lessons {numbers} "
        f"--seed {conditions.seed}{variants}{unsafe} --out appeal"
    )
    return "\n\n".join(part.rstrip() for part in parts) + "\n"


def feedback_files(
    grade: Grade, results: ClassResults, store: Store
) -> Iterator[tuple[str, bytes]]:
    """The folder is laid out as a submission, so that an appeal can grade it again."""
    folder = f"{FEEDBACK}/{results.folder_names[grade.student]}"
    yield f"{folder}/{FEEDBACK_FILE}", feedback_text(grade, results).encode()
    for path, answers in grade.submission.answers.items():
        yield f"{folder}/{path}", store.file(answers)
    for score in grade.scores:
        lesson = score.lesson
        for name, digest in (
            (lesson.file, grade.submission.sources.get(lesson.name)),
            (f"on-time-{lesson.file}", grade.submission.on_time.get(lesson.name)),
            (PICTURE, score.verdict.picture),
        ):
            if digest:
                yield f"{folder}/lessons/{lesson.name}/{name}", store.file(digest)
