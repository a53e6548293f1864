"""A made-up class's roster and Canvas downloads, for the term in docs/instructors.md.

Its first students each stand for one case. All others hand in right answers, on time.
"""

import re

from class_support import real_lesson, zipped
from similar_class import without_comments
from term_support import canvas_roster, write

from grading.lessons.starter import read_source
from grading.lessons.variants import Variant

SOURCE, PLAIN_COPIER, REFITTING_COPIER, SOLUTION_COPIER, EXTENDED, APPEALING, LATE, MISSING = range(
    1, 9
)
WEEKS = {"week-1": real_lesson(2), "week-2": real_lesson(3), "week-3": real_lesson(4)}
HANDED_IN = {
    ("week-1", LATE): "2026-09-11T17:01",
    ("week-2", EXTENDED): "2026-09-20T16:00",
    ("week-3", LATE): "2026-09-26T17:30",
}
_ANSWERS = "## 1\n1a = 65,536 threads\n\n## 2\nThe copies take most of the time.\n"
_OWN_WAY = """int total = 0;
  const int weights[9] = {%s};
  int place = 0;
  while (place < 9) {
    const int across = place %% 3 - 1, down = place / 3 - 1;
    if (weights[place] > 0 && cell_at(board, layout, x + across, y + down) != 0) {
      total = total + weights[place];
    }
    place = place + 1;
  }
  return total;"""


def canvas_id(student):
    return str(4000 + student)


def _honest(student, lesson, secret):
    if lesson == WEEKS["week-1"]:
        return without_comments(read_source(lesson.solution_file))
    return without_comments(Variant.drawn(secret, canvas_id(student), lesson).solution(lesson))


def _in_the_sources_way(student, lesson, secret):
    weights = ", ".join(map(str, Variant.drawn(secret, canvas_id(student), lesson).weights))
    return re.sub(
        r"(?s)const auto near.*?return [^;]*;\s*};.*?;",
        _OWN_WAY % weights,
        _honest(student, lesson, secret),
    )


def _disguised(text):
    renamed = re.sub(r"\b(total|weights|place|across|down)\b", r"my_\1", text)
    return renamed.replace(") {\n", ")\n{\n").replace("  ", "\t")


def _code(student, lesson, secret):
    if lesson != WEEKS["week-2"]:
        return _honest(student, lesson, secret)
    return {
        SOURCE: _in_the_sources_way(SOURCE, lesson, secret),
        PLAIN_COPIER: _disguised(_in_the_sources_way(SOURCE, lesson, secret)),
        REFITTING_COPIER: _disguised(_in_the_sources_way(REFITTING_COPIER, lesson, secret)),
        SOLUTION_COPIER: read_source(lesson.solution_file),
        APPEALING: _honest(APPEALING, lesson, secret).replace("cudaFree(cells);", "(void)cells;"),
    }.get(student) or _honest(student, lesson, secret)


def write_roster(folder, size):
    write(folder / "roster.csv", canvas_roster(size))


def write_download(folder, week, size):
    """Students have their versions by then, so the secret is there."""
    lesson, secret = WEEKS[week], (folder / "secret.txt").read_bytes().strip()
    uploads = {}
    for student in set(range(1, size + 1)) - {MISSING}:
        files = {f"lessons/{lesson.name}/{lesson.file}": _code(student, lesson, secret)}
        if week == "week-2":
            files[f"lessons/{lesson.name}/answers.md"] = _ANSWERS
        name = f"student{student:02}{'_LATE' * ((week, student) in HANDED_IN)}"
        uploads[f"{name}_{canvas_id(student)}_{88000 + student}_submission.zip"] = zipped(files)
    write(folder / f"downloads/{week}.zip", zipped(uploads))
