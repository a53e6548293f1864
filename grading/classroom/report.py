"""The class report: one HTML page with no scripts, which needs no other file to be read."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from grading.classroom.feedback import FEEDBACK_FILE
from grading.classroom.gradebook import Grade, Score
from grading.classroom.results import ClassResults, GpuRun
from grading.classroom.results_folder import FEEDBACK, NOT_TAKEN
from grading.classroom.verdict import MISSING
from grading.documents.markup import Content, Markup, page, row, table, tag
from grading.documents.text import count, number
from grading.lessons.manifest import Lesson

MISTAKES_SHOWN = 5
HISTOGRAM_BARS = 10
# Each outcome's CSS class and its name in the legend.
_OUTCOMES = {
    "passed": "passed",
    "partly": "partial credit",
    "failed": "no points",
    "review": "to review",
    "absent": "not started",
}


def _outcome(score: Score) -> str:
    if score.points is None:
        return "review"
    if score.verdict.status == "passed" and not score.override:
        return "passed"
    if score.points > 0:
        return "passed" if score.points == score.lesson.points else "partly"
    return "absent" if score.verdict.status in (MISSING, "not-started") else "failed"


def _link(results: ClassResults, grade: Grade, text: str = "", file: str = FEEDBACK_FILE) -> Markup:
    target = quote(f"{FEEDBACK}/{results.folder_names[grade.student]}/{file}")
    return tag("a", text or grade.student.name, href=target)


def _histogram(totals: Sequence[float], possible: float) -> Markup:
    step = possible / HISTOGRAM_BARS
    heights = Counter(min(int(total / step), HISTOGRAM_BARS - 1) for total in totals)
    columns = (
        tag(
            "div",
            str(heights[index] or ""),
            tag("i", style=f"height:{4.5 * heights[index] / max(heights.values()):.2f}rem"),
            tag("small", f"{number(index * step)}+"),
        )
        for index in range(HISTOGRAM_BARS)
    )
    chart = tag("div", *columns, class_="histogram")
    return tag("figure", chart, tag("figcaption", "Students by total"))


def _summary(results: ClassResults) -> Markup:
    totals = [grade.total for grade in results.grades if grade.total is not None]
    median = number(statistics.median(totals)) if totals else "none"
    figures = {
        "students": str(len(results.grades)),
        f"median, of {number(results.possible)}": median,
        "late": str(sum(grade.submission.late for grade in results.grades)),
        "to review": str(len(results.grades) - len(totals)),
    }
    tiles = (tag("p", tag("b", value), label) for label, value in figures.items())
    chart = _histogram(totals, results.possible) if totals and results.possible else ""
    return tag("section", tag("div", *tiles, class_="tiles"), chart, class_="summary")


def _to_review(results: ClassResults) -> Content:
    rows = [
        row(_link(results, grade), grade.student.id, reason)
        for grade in results.grades
        for reason in grade.to_review()
    ]
    if not rows:
        return ""
    advice = "These totals are blank. Mend the submission, or add a row to overrides.csv."
    listing = table(["Student", "ID", "Lessons and reason"], rows, "review-list")
    return tag("section", tag("h2", "To review"), tag("p", advice), listing)


def _late_uploads(results: ClassResults) -> Content:
    rows = [
        row(
            _link(results, grade),
            score.lesson.number,
            *(number(score.earned(one)) or "?" for one in (score.on_time, score.verdict)),
            number(score.points) or "?",
            class_="partly" if score.lost_by_being_late else "",
        )
        for grade in results.grades
        for score in grade.scores
        if score.on_time
    ]
    if not rows:
        return ""
    advice = "The latest upload counts. To count the one on time, add a row to overrides.csv."
    listing = table(["Student", "Lesson", "On time", "Late", "Counted"], rows, "review-list")
    return tag("section", tag("h2", "Late uploads that replaced work"), tag("p", advice), listing)


def _similarity(results: ClassResults) -> Content:
    if not results.similarity:
        return ""
    link = tag("a", "See them side by side.", href="similarity.html")
    return tag("section", tag("h2", "Similar files"), tag("p", f"{results.similarity} ", link))


def _mistakes(results: ClassResults, scores: Sequence[tuple[Grade, Score]]) -> Iterator[Markup]:
    by_cause: dict[str, list[tuple[Grade, Score]]] = {}
    for grade, score in scores:
        if score.verdict.cause and score.verdict.status not in ("passed", "not-started"):
            by_cause.setdefault(score.verdict.cause, []).append((grade, score))
    commonest = sorted(by_cause.items(), key=lambda item: (-len(item[1]), item[0]))
    for cause, cases in commonest[:MISTAKES_SHOWN]:
        first_grade, first_score = cases[0]
        yield tag(
            "details",
            tag("summary", tag("b", count(len(cases), "student")), cause.replace("-", " ")),
            tag("p", *(_link(results, grade) for grade, _ in cases), class_="names"),
            tag("p", f"What {first_grade.student.name} was told:", class_="quiet"),
            tag("pre", first_score.verdict.feedback),
        )
    if rarer := commonest[MISTAKES_SHOWN:]:
        listed = ", ".join(f"{cause.replace('-', ' ')} ({len(cases)})" for cause, cases in rarer)
        yield tag("p", f"Also: {listed}.", class_="quiet")


def _lesson(results: ClassResults, index: int) -> Markup:
    lesson = results.lessons[index]
    scores = [(grade, grade.scores[index]) for grade in results.grades]
    outcomes = Counter(_outcome(score) for _, score in scores)
    segments = (
        tag("span", str(outcomes[name]), class_=name, style=f"flex:{outcomes[name]}", title=label)
        for name, label in _OUTCOMES.items()
        if outcomes[name]
    )
    heading = tag("h3", f"{lesson.number} {lesson.title}")
    return tag("article", heading, tag("div", *segments, class_="bar"), *_mistakes(results, scores))


def _lessons(results: ClassResults) -> Markup:
    legend = (tag("span", label, class_=name) for name, label in _OUTCOMES.items())
    lessons = (_lesson(results, index) for index in range(len(results.lessons)))
    return tag(
        "section",
        tag("h2", "Lessons and their commonest mistakes"),
        tag("p", *legend, class_="legend"),
        tag("div", *lessons, class_="cards"),
    )


def _ranking(results: ClassResults, gpu: GpuRun, lesson: Lesson) -> Content:
    solution = gpu.solutions.get(lesson.name)
    reference = solution.milliseconds if solution else None
    timings = [(grade, grade.timings.get(lesson.name)) for grade in results.grades]
    times: list[tuple[float, Grade | None]] = [
        (timing.milliseconds, grade) for grade, timing in timings if timing and timing.milliseconds
    ]
    failures = [grade for grade, timing in timings if timing and timing.problem]
    if not times and not failures:
        return ""
    rows = []
    for time, grade in sorted(
        [*times, (reference, None)] if reference else times, key=lambda entry: entry[0]
    ):
        cells = (f"{time:#.3g}".rstrip("."), f"{reference / time:.2f}x" if reference else "")
        if grade:
            rank = 1 + sum(other < time for other, _ in times)
            rows.append(row(str(rank), _link(results, grade), *cells))
        else:
            rows.append(row("", "Reference solution", *cells, class_="solution"))
    missing = "no estimate" if gpu.is_estimated else "failed"
    rows += [row("", _link(results, grade), missing, "", class_="review") for grade in failures]
    step = "call, at the size of bench" if lesson.kind == "function" else "generation"
    header = [
        "",
        "Student",
        "Estimated " * gpu.is_estimated + f"ms per {step}",
        "Speed, solution = 1",
    ]
    return tag(
        "article", tag("h3", f"{lesson.number} {lesson.title}"), table(header, rows, "times")
    )


def _leaderboard(results: ClassResults) -> Content:
    if results.gpu is None:
        return ""
    rankings = (_ranking(results, results.gpu, lesson) for lesson in results.lessons)
    how = (
        "Times within 20% of each other are as good as tied"
        if results.gpu.is_estimated
        else "Lessons that passed, timed one at a time"
    )
    about = f"{results.gpu.description}. {how}. No points."
    cards = tag("div", *rankings, class_="cards")
    return tag("section", tag("h2", "Leaderboard"), tag("p", about), cards)


def _short_name(answer: str) -> str:
    """`03` for lesson 03's answers.md, and the file's name too for any other."""
    *_, folder, name = answer.split("/")
    lesson = "" if folder == "written" else folder.partition("-")[0]
    return lesson if lesson and name == "answers.md" else f"{lesson} {name}".strip()


def _score_row(results: ClassResults, grade: Grade) -> Markup:
    scores = (
        tag("td", number(score.points) or "?", class_=_outcome(score), title=score.verdict.status)
        for score in grade.scores
    )
    answers = (_link(results, grade, _short_name(path), path) for path in grade.submission.answers)
    notes = ["late"] * grade.submission.late + grade.notes()
    notes += [f"{grade.extra:+g} extra"] if grade.extra else []
    return tag(
        "tr",
        tag("td", _link(results, grade)),
        tag("td", grade.student.id),
        *scores,
        tag("td", number(grade.total) or "?", class_="total"),
        tag("td", *answers, class_="names"),
        tag("td", "; ".join(notes), class_="quiet"),
    )


def _scores(results: ClassResults) -> Markup:
    numbers = (tag("abbr", lesson.number, title=lesson.title) for lesson in results.lessons)
    header: list[Content] = ["Student", "ID", *numbers, "Total", "Answers", "Notes"]
    rows = (_score_row(results, grade) for grade in results.grades)
    listing = f"{NOT_TAKEN} lists every file that was handed in and not taken."
    scores = table(header, rows, "scores")
    return tag("section", tag("h2", "Scores"), scores, tag("p", listing, class_="quiet"))


def report_html(results: ClassResults) -> str:
    """The whole page."""
    conditions = results.conditions
    title = f"{results.assignment}: class report"
    facts = f"Seed {conditions.seed} · {conditions.compiler} · course {conditions.course_version}"
    return page(
        title,
        tag("p", facts, " · no sandbox" * (conditions.confinement == "none"), class_="quiet"),
        _summary(results),
        _to_review(results),
        _late_uploads(results),
        _similarity(results),
        _lessons(results),
        _leaderboard(results),
        _scores(results),
    )
