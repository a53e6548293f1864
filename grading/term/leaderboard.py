"""The page that ranks each lesson's times under aliases. It is made to be published."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field

from grading.classroom.results_folder import TIMES
from grading.documents.markup import Markup, page, row, table, tag
from grading.documents.tables import parse_number, read_table
from grading.lessons.manifest import Lesson, load_course
from grading.term.aliases import Aliases
from grading.term.gradebook import Gradebook
from grading.term.roster import Person
from grading.term.settings import Assignment
from grading.term.sheets import Columns

_SOLUTION = ("(solution)", "")


@dataclass
class Ranking:
    """Milliseconds in one lesson. `estimated_for` is a GPU, or empty if they were measured."""

    assignment: Assignment
    lesson: Lesson
    estimated_for: str
    solution: float | None = None
    times: dict[Person, float] = field(default_factory=dict)


def _rankings(book: Gradebook, assignment: Assignment) -> list[Ranking]:
    sheet = read_table(assignment.results / TIMES, ["student", "id", "lesson", "ms"])
    columns, lessons = Columns(sheet), {lesson.name: lesson for lesson in load_course()}
    marks = book.marks_in(assignment).items()
    owners = {(m.work.student.name, m.work.student.id): who for who, m in marks if m.work}
    rankings: dict[tuple[str, str], Ranking] = {}
    for each in sheet.rows:
        name, id_, lesson, text, gpu = (
            columns.first(each, title)
            for title in ("student", "id", "lesson", "ms", "estimated_for")
        )
        time = parse_number(text)
        if time is None or time <= 0 or lesson not in lessons:
            raise sheet.error(each, "needs a lesson's folder, and a time above 0")
        ranking = rankings.setdefault((lesson, gpu), Ranking(assignment, lessons[lesson], gpu))
        if owner := owners.get((name, id_)):
            ranking.times[owner] = time
        elif (name, id_) == _SOLUTION:
            ranking.solution = time
    return [ranking for _, ranking in sorted(rankings.items()) if ranking.times]


def rankings_of(book: Gradebook) -> list[Ranking]:
    """Of the assignments that were graded with `--estimate` or `--timing`."""
    timed = (each for each in book.term.assignments if (each.results / TIMES).is_file())
    return [ranking for assignment in timed for ranking in _rankings(book, assignment)]


def _card(ranking: Ranking, aliases: Aliases) -> Markup:
    times, solution = sorted(ranking.times.values()), ranking.solution
    # Equal times go by alias: the roster's order would give names away.
    entries = [(time, aliases.of(person)) for person, time in ranking.times.items()]
    rows = []
    for time, alias in sorted([*entries, (solution, "")] if solution else entries):
        shown = f"{time:.0f}" if time >= 100 else f"{time:#.3g}".rstrip(".")
        cells = (shown, f"{solution / time:.2f}x" if solution else "")
        if alias:
            rows.append(row(str(1 + bisect.bisect_left(times, time)), alias, *cells))
        else:
            rows.append(row("", "Reference solution", *cells, class_="solution"))
    unit = f"ms per {'call' if ranking.lesson.kind == 'function' else 'generation'}"
    how = "Measured on a GPU."
    if ranking.estimated_for:
        unit = f"Estimated {unit}"
        how = (
            f"Estimates for an {ranking.estimated_for}, not measurements. "
            "Times within 20% of each other are as good as tied."
        )
    return tag(
        "article",
        tag("h3", f"{ranking.assignment.name}: {ranking.lesson.number} {ranking.lesson.title}"),
        tag("p", how, class_="quiet"),
        table(["", "Alias", unit, "Speed, solution = 1"], rows, "times"),
    )


def leaderboard_html(title: str, rankings: Sequence[Ranking], aliases: Aliases) -> str:
    """It holds no name, id or mark."""
    about = (
        "Your alias is in your feedback. Only code that passed is ranked, and rank earns no points."
    )
    cards = tag("div", *(_card(ranking, aliases) for ranking in rankings), class_="cards")
    return page(f"{title}: leaderboard", tag("p", about), cards)
