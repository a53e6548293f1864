"""Spreads jobs over a Slurm job array. Each task records its verdicts in the shared store.

As a program, this is one task: `python -m grading.classroom.slurm PLAN INDEX`.
"""

import dataclasses
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from grading import paths
from grading.classroom.conditions import Conditions
from grading.classroom.jobs import Grader, Job
from grading.classroom.store import Store
from grading.classroom.verdict import Verdict
from grading.errors import CourseError
from grading.files import write_atomically
from grading.progress_bar import ProgressBar

DEFAULT_TASKS = 32
_MINUTES_A_JOB = 2
_POLL_SECONDS = 2


def _script(plan: Path, minutes: int) -> str:
    task = shlex.join([sys.executable, "-X", "utf8", "-m", __name__, str(plan)])
    # Options on sbatch's command line, which are the instructor's, win over these.
    return (
        "#!/bin/sh\n"
        f"#SBATCH --job-name=cuda-life --cpus-per-task=1 --mem=3G --time={minutes}\n"
        f'cd {shlex.quote(str(paths.ROOT))} && exec {task} "$SLURM_ARRAY_TASK_ID"\n'
    )


def _submit(folder: Path, grader: Grader, shares: list[Sequence[Job]], options: list[str]) -> str:
    plan = {
        "conditions": dataclasses.asdict(grader.conditions),
        "store": str(grader.store.folder),
        "hidden": [str(path) for path in grader.hidden],
        "shares": [[dataclasses.astuple(job) for job in share] for share in shares],
    }
    (folder / "plan.json").write_text(json.dumps(plan), encoding="utf-8")
    script = folder / "task.sh"
    minutes = 5 + _MINUTES_A_JOB * len(shares[0])
    script.write_text(_script(folder / "plan.json", minutes), encoding="utf-8")
    array = [f"--array=0-{len(shares) - 1}", "--output=task-%a.log"]
    sbatch = subprocess.run(
        ["sbatch", "--parsable", *array, *options, script],
        cwd=folder,
        env={**os.environ, "COURSE_BUILD_DIR": str(paths.build_dir())},
        capture_output=True,
        text=True,
        check=False,
    )
    if sbatch.returncode != 0 or not sbatch.stdout.strip():
        raise CourseError(f"Slurm refused the job array: {' '.join(sbatch.stderr.split())}")
    return sbatch.stdout.strip().partition(";")[0]


def _is_queued(array: str) -> bool:
    squeue = subprocess.run(
        ["squeue", "--noheader", f"--jobs={array}"], capture_output=True, text=True, check=False
    )
    # Slurm forgets a job soon after its end. Any other error may be a busy controller's.
    return bool(squeue.stdout) if squeue.returncode == 0 else "Invalid job id" not in squeue.stderr


def _wait(array: str, grader: Grader, jobs: Sequence[Job]) -> list[Job]:
    """Returns the jobs that the array left undone."""
    waiting = list(jobs)
    with ProgressBar("Grading on Slurm", len(jobs)) as bar:
        queued = True
        while queued:
            time.sleep(_POLL_SECONDS)
            queued = _is_queued(array)
            still_waiting = grader.ungraded(waiting)
            for _ in range(len(waiting) - len(still_waiting)):
                bar.advance()
            waiting = still_waiting
    return waiting


def _reported_failures(folder: Path) -> dict[Job, Verdict]:
    """A file that defeats the grader is a blank for its student, as it is without Slurm."""
    return {
        Job(**job): Verdict(**verdict)
        for report in folder.glob("failures-*.json")
        for job, verdict in json.loads(report.read_bytes())
    }


def grade_on_slurm(grader: Grader, jobs: Sequence[Job], tasks: int, options: list[str]) -> None:
    """Returns when the array has ended. Interrupting it cancels the array."""
    if not shutil.which("sbatch"):
        raise CourseError("--slurm needs Slurm's sbatch, which is not on PATH")
    folder = Path(tempfile.mkdtemp(prefix="slurm-", dir=grader.store.folder))
    shares = [jobs[first::tasks] for first in range(min(tasks, len(jobs)))]
    array = _submit(folder, grader, shares, options)
    print(f"Submitted Slurm job {array}, an array of {len(shares)}.", file=sys.stderr)
    try:
        waiting = _wait(array, grader, jobs)
    except KeyboardInterrupt:
        subprocess.run(["scancel", array], check=False)
        raise
    grader.failures |= _reported_failures(folder)
    if undone := grader.ungraded(waiting):
        logs = [log.read_text("utf-8", "replace").strip() for log in sorted(folder.glob("*.log"))]
        said = next((log.splitlines()[-1] for log in logs if log), "nothing")
        raise CourseError(
            f"Slurm left {len(undone)} of {len(jobs)} files ungraded; run this again to go on. "
            f"The logs in {paths.shown(folder)} say: {said}"
        )
    shutil.rmtree(folder, ignore_errors=True)


def _run_task(plan_file: Path, index: int) -> None:
    plan = json.loads(plan_file.read_bytes())
    planned = Conditions(**plan["conditions"])
    here = Conditions.here(planned.seed, planned.confinement)
    if here != planned:
        raise CourseError(f"this node has {here}, but the run began with {planned}")
    grader = Grader(here, Store(Path(plan["store"])), [Path(path) for path in plan["hidden"]])
    grader.prove_sandbox()
    jobs = grader.ungraded([Job(*job) for job in plan["shares"][index]])
    grader.grade(jobs, at_a_time=int(os.environ.get("SLURM_CPUS_PER_TASK", "1")))
    report = json.dumps(list(grader.failures.items()), default=dataclasses.asdict)
    write_atomically(plan_file.with_name(f"failures-{index}.json"), report.encode())


if __name__ == "__main__":
    # A task that is cancelled then clears its work folders off the node.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _run_task(Path(sys.argv[1]), int(sys.argv[2]))
    except CourseError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("the task was cancelled, or reached its time limit")
