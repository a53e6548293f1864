"""Finds the Python tests, and runs each in a process of its own.

As a program, it imports one file of tests, and then forks for each that it is asked to run.
Importing takes longer than many a test does.
"""

import dataclasses
import functools
import json
import os
import signal
import subprocess
import sys
import threading
import unittest
from collections.abc import Iterator
from pathlib import Path

from grading.selftest.case import GIVE_UP_SECONDS, Case, Outcome
from grading.system import paths

_of_this_thread = threading.local()


def _flattened(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from _flattened(test)
        else:
            yield test


def _tests_in(file: Path) -> list[unittest.TestCase]:
    """A file that cannot be imported yields one test, which fails with the reason."""
    return list(_flattened(unittest.TestLoader().discover(str(file.parent), pattern=file.name)))


def _server_for(file: Path) -> "subprocess.Popen[str]":
    """Tests are run file by file, so each thread keeps only its latest. One ends with its input."""
    command = [sys.executable, "-X", "utf8", "-m", __name__, str(file)]
    server: subprocess.Popen[str] | None = getattr(_of_this_thread, "server", None)
    if server and server.args == command and server.poll() is None:
        return server
    if server:
        server.communicate()
    pipe = subprocess.PIPE
    server = subprocess.Popen(command, cwd=paths.ROOT, stdin=pipe, stdout=pipe, text=True)
    _of_this_thread.server = server
    return server


def _start(file: Path, test: str, report: Path, log: Path) -> int | None:
    log.touch()
    server = _server_for(file)
    print(json.dumps([test, str(report), str(log)]), file=server.stdin, flush=True)
    answer = server.stdout.readline() if server.stdout else ""
    status = int(answer) if answer else server.wait()
    return None if status == -signal.SIGALRM else status


def cases(folder: Path) -> list[Case]:
    """Every test in the folder's test_*.py files."""
    return [
        Case(test.id(), functools.partial(_start, file, test.id()), lambda it, _: Outcome(**it))
        for file in sorted(folder.glob("test_*.py"))
        for test in _tests_in(file)
    ]


def _run(tests: list[unittest.TestCase], name: str) -> Outcome:
    result = unittest.TestResult()
    unittest.TestSuite(test for test in tests if test.id() == name).run(result)
    if not result.wasSuccessful():
        problems = result.errors + result.failures
        return Outcome("failed", "\n".join(f"{test}\n{trace}" for test, trace in problems))
    if result.skipped:
        return Outcome("skipped", result.skipped[0][1])
    if result.expectedFailures:
        return Outcome("skipped", "expected to fail")
    return Outcome("passed") if result.testsRun else Outcome("failed", "the test did not run")


def _serve(file: Path) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever an import prints is no answer.
    tests = _tests_in(file)
    for name, report, log in map(json.loads, sys.stdin):
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=answers, flush=True)
            continue
        answers.close()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(log, os.O_WRONLY), 1)
        os.dup2(1, 2)
        signal.alarm(GIVE_UP_SECONDS)
        Path(report).write_text(json.dumps(dataclasses.asdict(_run(tests, name))), encoding="utf-8")
        return


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
