"""What only a GPU can show. It needs nvcc and compute-sanitizer too.

PYTHONPATH=. python3 tests/grading/on_gpu.py record    rewrites the .txt files in tests/conformance
PYTHONPATH=. python3 tests/grading/on_gpu.py compare   runs the known answers, and counts verdicts

`compare` takes a list of lessons too, such as 08-14.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import conformance
from answers import grade, known

from grading.lessons.manifest import load_course, load_lessons, named_lessons
from grading.system.cores import usable_cores
from grading.toolchain.cuda_tools import find_cuda_tools
from grading.toolchain.harness import built_harness
from grading.verdicts.results import Status


def record(pool):
    programs = [*conformance.PROGRAMS, *conformance.NEED_NVCC]
    for source, output in zip(programs, pool.map(conformance.on_gpu, programs), strict=True):
        source.with_suffix(".txt").write_text(output)
    return 0


def compare(pool, wanted=None):
    lessons = named_lessons(load_course(), wanted) if wanted else load_lessons()
    cuda = find_cuda_tools(built_harness())
    if cuda.gpu is None:
        sys.exit(f"There is no GPU to compare with: {cuda.missing}")

    def failed_by(answer, sanitize):
        result = grade(answer.lesson, answer.text(), cuda=cuda, gpu_sanitize=sanitize)
        judges = {side for side, verdict in result.beside.items() if verdict.status == "failed"}
        if not judges and any(side.status == "not-run" for side in result.beside.values()):
            sys.exit(f"{answer.name} was not run: {result.beside}")
        if result.status is not Status.PASSED:
            judges.add("course")
        print(f"{answer.name:<52} {' '.join(sorted(judges)) or 'passes all'}", flush=True)
        return judges

    def run(kind, sanitize):
        answers = [one for one in known(kind) if one.lesson.uses_cuda and one.lesson in lessons]
        answers = [one for one in answers if "gpu" not in one.edit.fields]
        return list(pool.map(lambda answer: failed_by(answer, sanitize), answers))

    right, wrong = run("variations", sanitize=False), run("mistakes", sanitize=True)
    compiled = [judges for judges in wrong if "nvcc" not in judges]
    lucky = [judges for judges in compiled if "gpu" not in judges]
    print(f"\n{cuda.gpu.name}: {len(wrong)} wrong answers, of which nvcc compiles {len(compiled)}")
    for name, group in (("that compile", compiled), ("that a plain GPU run passes", lucky)):
        caught = [sum(judge in one for one in group) for judge in ("compute-sanitizer", "course")]
        print(f"{len(group)} {name}: compute-sanitizer catches {caught[0]}, the course {caught[1]}")
    print(f"{len(right)} right answers: {right.count(set())} pass on the emulator and on the GPU")
    return 0 if all("course" in judges for judges in wrong) and not any(right) else 1


if __name__ == "__main__":
    action = {"record": record, "compare": compare}.get("".join(sys.argv[1:2]))
    if action is None or len(sys.argv) > (3 if action is compare else 2):
        sys.exit(__doc__)
    with ThreadPoolExecutor(usable_cores()) as threads:
        sys.exit(action(threads, *sys.argv[2:]))
