"""What `check` adds to a verdict: the picture of a mistake, or how fast a right answer would be."""

import json
import re
import textwrap
from pathlib import Path

from grading.lessons.manifest import Lesson
from grading.profile.exercises import estimate_exercise
from grading.profile.figures import duration
from grading.profile.gpus import DEFAULT, find_gpu
from grading.profile.lessons import LessonEstimate, estimate_lesson, usual_play
from grading.profile.pictures.scene import finding_page
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.files import write_atomically
from grading.toolchain.harness import Harness
from grading.toolchain.ptx import Toolkit, find_toolkit
from grading.toolchain.recipe import Flavour, build_worker
from grading.verdicts.checker import CheckOptions
from grading.verdicts.checkout import work_dir
from grading.verdicts.debrief import estimate_file
from grading.verdicts.results import LessonResult, Status

# Below this, the model cannot tell two versions apart.
_NOTICEABLE = 1.2
# Each picture, what it shows, and the causes that it explains.
_PICTURES = (
    ("One request", "what a warp's access costs", "uncoalesced|too-many-global-(bytes|atomics)"),
    (
        "Lanes through time",
        "which lanes work, and where they wait",
        "branch-on-cell-values|idle-lanes|barrier-skipped",
    ),
    (
        "The tile",
        "who writes each element, and who reads it",
        "unwritten-shared-read|wrong-at-tile-.*|too-many-global-loads",
    ),
    (
        "The streams",
        "what runs when",
        "no-overlap|no-strips|default-stream|pageable-.*|transfer-between-generations",
    ),
)


def picture_of(lesson: Lesson, result: LessonResult, folder: Path) -> str:
    """Draws a race or an access out of bounds. For some other causes, says how to get a picture."""
    page = folder / "finding.html"
    if result.status is not Status.FAILED or not lesson.uses_cuda or lesson.needs_mpi:
        return ""
    if result.finding:
        write_atomically(page, finding_page(lesson.name, result.finding).encode())
        return f"A picture of the threads and the place: {paths.shown(page)}"
    for title, shows, causes in _PICTURES:
        if re.fullmatch(causes, result.cause):
            command = f"./course profile {lesson.number} --html profile.html"
            return f'See it: {command}\nThere "{title}" shows {shows}.'
    return ""


def estimate_of(
    harness: Harness, toolkit: Toolkit, lesson: Lesson, *, solution: bool
) -> LessonEstimate:
    """Of this checkout's file, for the H100."""
    own = work_dir(lesson, "solution" if solution else "student")
    folder, source = own / Flavour.PROFILED.value, lesson.source(solution=solution)
    if lesson.kind == "function":
        return estimate_exercise(harness, toolkit, lesson, source, CheckOptions(own))
    built = build_worker(harness, source, Flavour.PROFILED, folder, toolkit=toolkit)
    return estimate_lesson(built.program, toolkit.nvcc, usual_play(lesson), find_gpu(DEFAULT))


def recorded_estimate(estimate: LessonEstimate) -> dict[str, float]:
    """What `estimate_file` holds."""
    return {
        "kernel_us": float(f"{estimate.kernels * 1e6:.3g}"),
        "whole_us": float(f"{estimate.whole * 1e6:.3g}"),
    }


def _against(own: float, theirs: float) -> str:
    if own > _NOTICEABLE * theirs:
        return f"{own / theirs:.1f}x slower"
    return f"{theirs / own:.1f}x faster" if theirs > _NOTICEABLE * own else "about the same"


def comparison(harness: Harness, lesson: Lesson) -> str:
    """For an answer that has passed. Nothing where there is no nvcc."""
    if not (lesson.uses_cuda and harness.use_nvcc and estimate_file(lesson).exists()):
        return ""
    try:
        if (toolkit := find_toolkit()) is None:
            return ""
        estimate = estimate_of(harness, toolkit, lesson, solution=False)
    except (CourseError, OSError) as error:
        return f"No time was estimated, which changes no points: {str(error).partition(chr(10))[0]}"
    own, theirs = recorded_estimate(estimate), json.loads(estimate_file(lesson).read_bytes())
    play = usual_play(lesson)
    titles = {"kernel_us": "kernels"} | (
        {"whole_us": "with the copies"} if estimate.transfers else {}
    )
    work = f"a generation of {play.width} x {play.height}"
    heading = f"Estimated for an H100: {'a large call' if lesson.kind == 'function' else work}"
    lines = [f"{heading}{'yours':>10}{'solution':>10}"]
    lines += [
        f"{f'  {title}':<{len(heading)}}{duration(own[key]):>10}{duration(theirs[key]):>10}  "
        f"{_against(own[key], theirs[key])}"
        for key, title in titles.items()
    ]
    advice = estimate.advice
    at = f", at line {advice.place.line}" if advice.place else ""
    is_slow = own["kernel_us"] > _NOTICEABLE * theirs["kernel_us"]
    limit = f"What limits your kernel most: {advice.headline}{at}. " * is_slow
    lines.append(textwrap.fill(f"{limit}Points never depend on an estimate.", 94))
    lines.append(f"For the counts of each line: ./course profile {lesson.number}")
    return "\n".join(lines)
