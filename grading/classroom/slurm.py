"""Spreads jobs over a Slurm job array. Each task records its verdicts in the shared store.

As a program, this is one task: `python -m grading.classroom.slurm PLAN INDEX`.
"""

import dataclasses
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grading.classroom.conditions import Conditions
from grading.classroom.jobs import Grader, Job
from grading.classroom.store import Store
from grading.classroom.verdict import Verdict
from grading.system import paths
from grading.system.cores import usable_cores
from grading.system.errors import CourseError
from grading.system.faults import explained
from grading.system.files import write_atomically
from grading.system.interrupts import Interrupted, stopping_on_signals
from grading.system.progress_bar import ProgressBar

DEFAULT_TASKS = 32
_MINUTES_A_JOB = 2
# Progress is read from the shared folder. The controller serves a whole cluster, so it is asked
# only whether tasks that have not reported are still there, and less often each time.
_LOOK_SECONDS = 1
FIRST_ASK_SECONDS = 15
_LONGEST_ASK_SECONDS = 300
_MOST_FAILED_ASKS = 8

# Each default, and the options and variables that sbatch would refuse to combine with it.
_DEFAULTS = {
    "--mem=3G": re.compile(r"--mem(?!-b)|SBATCH_MEM_PER_"),
    "--cpus-per-task=1": re.compile(r"--cpus-per-|-c|SBATCH_CPUS_PER_GPU"),
}


@dataclass(frozen=True)
class _Array:
    """`cluster` is empty unless the job went to one that `--clusters` named."""

    number: str
    cluster: str

    def command(self, program: str, *arguments: str) -> list[str]:
        return [program, *([f"--clusters={self.cluster}"] if self.cluster else []), *arguments]

    def is_queued(self) -> bool:
        """Raises CourseError if squeue cannot say."""
        command = self.command("squeue", "--noheader", "--format=%i", f"--jobs={self.number}")
        squeue = subprocess.run(command, capture_output=True, text=True, check=False)
        # Slurm forgets a job soon after its end.
        if squeue.returncode != 0 and "Invalid job id" not in squeue.stderr:
            raise CourseError(f"squeue does not answer: {' '.join(squeue.stderr.split())}")
        # With --clusters it prints the cluster's name even if there is no job.
        return any(
            not line.startswith("CLUSTER:") for line in filter(None, squeue.stdout.split("\n"))
        )


def _script(plan: Path, minutes: int, options: Sequence[str]) -> str:
    task = shlex.join([sys.executable, "-X", "utf8", "-m", __name__, str(plan)])
    chosen = [*options, *os.environ]
    defaults = [flag for flag, rival in _DEFAULTS.items() if not any(map(rival.match, chosen))]
    # Options on sbatch's command line, which are the instructor's, win over these.
    return (
        "#!/bin/sh\n"
        f"#SBATCH --job-name=cuda-life --time={minutes} {' '.join(defaults)}\n"
        f"export COURSE_BUILD_DIR={shlex.quote(str(paths.build_dir()))}\n"
        f'cd {shlex.quote(str(paths.ROOT))} && exec {task} "$SLURM_ARRAY_TASK_ID"\n'
    )


def _words(option: str) -> list[str]:
    """`--mem-per-cpu 4G` is two words to sbatch, however it was quoted."""
    return option.split(maxsplit=1) if re.match(r"-[-\w]+\s", option) else [option]


def _submit(
    folder: Path, grader: Grader, shares: list[Sequence[Job]], options: list[str]
) -> _Array:
    options = [word for option in options for word in _words(option)]
    plan = {
        "conditions": dataclasses.asdict(grader.conditions),
        "store": str(grader.store.folder),
        "hidden": [str(path) for path in grader.hidden],
        "shares": [[dataclasses.astuple(job) for job in share] for share in shares],
    }
    (folder / "plan.json").write_text(json.dumps(plan), encoding="utf-8")
    script = folder / "task.sh"
    minutes = 5 + _MINUTES_A_JOB * len(shares[0])
    script.write_text(_script(folder / "plan.json", minutes, options), encoding="utf-8")
    array = [f"--array=0-{len(shares) - 1}", "--output=task-%a.log"]
    sbatch = subprocess.run(
        ["sbatch", "--parsable", *array, *options, script],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    if sbatch.returncode != 0 or not sbatch.stdout.strip():
        raise CourseError(f"Slurm refused the job array: {' '.join(sbatch.stderr.split())}")
    # A site's wrapper may print a notice first.
    number, _, cluster = sbatch.stdout.strip().rpartition("\n")[2].partition(";")
    return _Array(number, cluster)


def _wait(array: _Array, tasks: int, folder: Path, grader: Grader, jobs: Sequence[Job]) -> None:
    """Until every task has reported, or the queue no longer holds those that have not."""
    waiting, failed_asks = list(jobs), 0
    pause = FIRST_ASK_SECONDS
    ask_at = time.monotonic() + pause
    with ProgressBar("Grading on Slurm", len(jobs)) as bar:
        while len(list(folder.glob("failures-*.json"))) < tasks:
            time.sleep(_LOOK_SECONDS)
            waiting = grader.ungraded(waiting)
            bar.update(len(jobs) - len(waiting), len(jobs))
            if time.monotonic() < ask_at:
                continue
            pause = min(2 * pause, _LONGEST_ASK_SECONDS)
            ask_at = time.monotonic() + pause
            try:
                if not array.is_queued():
                    return
                failed_asks = 0
            except CourseError:
                failed_asks += 1  # A busy controller may well answer next time.
                if failed_asks == _MOST_FAILED_ASKS:
                    raise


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
    print(f"Submitted Slurm job {array.number}, an array of {len(shares)}.", file=sys.stderr)
    try:
        _wait(array, len(shares), folder, grader, jobs)
    except (KeyboardInterrupt, CourseError):
        subprocess.run(array.command("scancel", array.number), check=False)
        raise
    grader.failures |= _reported_failures(folder)
    if undone := grader.ungraded(jobs):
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
    grader.grade(
        jobs, at_a_time=min(usable_cores(), int(os.environ.get("SLURM_CPUS_PER_TASK", "1")))
    )
    report = json.dumps(list(grader.failures.items()), default=dataclasses.asdict)
    write_atomically(plan_file.with_name(f"failures-{index}.json"), report.encode())


if __name__ == "__main__":
    try:
        # A task that is cancelled then clears its work folders off the node.
        with stopping_on_signals():
            _run_task(Path(sys.argv[1]), int(sys.argv[2]))
    except CourseError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(str(explained(error)))
    except Interrupted:
        sys.exit("the task was cancelled, or reached its time limit")
