"""A signal ends a command and all that it started, even work that would never end by itself."""

import fcntl
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from class_support import answer, at_start, skip_without_sandbox, write_tree
from life_program import PATIENCE_SECONDS
from student_desk import DeskTest

from grading.life.handover import LIFE
from grading.system import paths
from grading.toolchain.harness import built_harness

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Both ignore the polite signals, and neither would ever end.
DEAF_PROGRAM = "trap '' INT TERM HUP\nexec sleep 99999"
DEAF_LESSON = at_start(
    "for (int each : {SIGINT, SIGTERM, SIGHUP}) std::signal(each, SIG_IGN);"
    'prctl(PR_SET_NAME, "asleep"); for (;;) pause()'
)


class Interrupts(DeskTest):
    def setUp(self):
        super().setUp()
        built_harness(LIFE)
        self.hand_out(1, 2)
        (self.folder / "scratch").mkdir()
        # Every process that the command starts inherits this, even in the sandbox.
        self.mark = f"{self.folder}/mark"

    def processes(self):
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if self.mark.encode() in (process / "environ").read_bytes():
                    found[int(process.name)] = (process / "comm").read_text().strip()
        return found

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.processes())
            time.sleep(0.02)

    def interrupt(self, arguments, number, once, environment=os.environ):
        def heed_signals():
            for each in SIGNALS:
                signal.signal(each, signal.SIG_DFL)

        marked = {"CPATH": self.mark, "TMPDIR": str(self.folder / "scratch")}
        with subprocess.Popen(
            [*self.COMMAND, *arguments.split()],
            cwd=self.folder,
            env={**environment, **marked},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=heed_signals,  # noqa: PLW1509
        ) as command:
            self.addCleanup(lambda: [os.kill(each, signal.SIGKILL) for each in self.processes()])
            self.wait_until(lambda: once(command) or command.poll() is not None)
            command.send_signal(number)
            said = command.communicate(timeout=PATIENCE_SECONDS)[1]
        self.assertIn(command.returncode, (128 + number, -number), said)
        self.assertNotIn("Traceback", said)
        self.wait_until(lambda: not self.processes())

    def running(self, name):
        return lambda _: name in self.processes().values()

    def hang(self):
        (source,) = answer(1, f"#include <sys/prctl.h>\n{DEAF_LESSON}").values()
        self.file(1).write_text(source)

    def test_while_a_lesson_hangs(self):
        self.hang()
        for arguments, number in (
            ("check 1", signal.SIGINT),
            ("progress", signal.SIGTERM),
            ("watch", signal.SIGHUP),
            ("run --lesson 1 --generations 1", signal.SIGTERM),
            ("bench --lessons 1 --size 8x8 --html page.html", signal.SIGHUP),
        ):
            with self.subTest(arguments):
                self.interrupt(arguments, number, self.running("asleep"))

    def test_while_the_compiler_hangs(self):
        self.solve(1)
        self.solve(2)
        deaf = self.stand_in("as", DEAF_PROGRAM)
        for arguments, number in zip(("check", "bench", "hint"), SIGNALS, strict=True):
            with self.subTest(arguments):
                self.interrupt(arguments, number, self.running("sleep"), deaf)
        self.assertIn("Every lesson passes", self.student())

    def test_while_a_class_is_graded(self):
        skip_without_sandbox(self)
        self.hang()
        write_tree(self.folder, {"class/a/01/life.cpp": self.file(1).read_text()})
        self.interrupt("grade class --out out --lessons 1", signal.SIGHUP, self.running("asleep"))
        self.assertEqual(list(self.folder.glob("out/cache/findings/*")), [])

    def test_while_it_waits_for_another_command(self):
        lock = write_tree(self.folder / "work/01-serial-cpu/student", {"lock": ""}) / "lock"
        with lock.open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)

            def is_waiting(command):
                with suppress(OSError):
                    return lock in map(Path.resolve, Path(f"/proc/{command.pid}/fd").iterdir())

            self.interrupt("check 1", signal.SIGINT, is_waiting)

    def test_a_pool_starts_nothing_more(self):
        script = """if True:
            import signal, subprocess
            from concurrent.futures import ThreadPoolExecutor
            from grading.system.interrupts import stopping_on_signals
            with stopping_on_signals(), ThreadPoolExecutor(1) as pool:
                pool.submit(subprocess.run, ["touch", "begun"]).result()
                pool.submit(subprocess.run, ["sleep", "99"])
                pool.submit(subprocess.run, ["touch", "late"])
                signal.raise_signal(signal.SIGTERM)
        """
        environment = {**os.environ, "PYTHONPATH": str(paths.ROOT)}
        command = [sys.executable, "-c", script]
        ended = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, check=False
        )
        self.assertNotEqual(ended.returncode, 0)
        self.assertTrue((self.folder / "begun").exists(), ended.stderr)
        self.assertFalse((self.folder / "late").exists())

    def test_while_the_course_is_built(self):
        fresh = self.stand_in("as", DEAF_PROGRAM) | {"COURSE_BUILD_DIR": str(self.folder / "b")}
        self.interrupt("setup", signal.SIGTERM, self.running("sleep"), fresh)
