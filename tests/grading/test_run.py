"""`life run`, as a user calls it."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
from dataclasses import replace
from pathlib import Path
from unittest import mock

from life_program import COURSE, FAULTY_LESSON, PATIENCE_SECONDS, LifeTestCase, png_size

from grading import cli
from grading.lessons.manifest import load_lessons
from grading.lessons.starter import starter_text
from grading.life.handover import BuiltLesson
from grading.system import paths
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.gpu_driver import Gpu

PNG_END = b"IEND\xaeB`\x82"
ENDLESS = "run --random 0.4 --size 300x300 --edges wrap --generations 900000"


def frame_names(count):
    return [f"out/frame-{frame:06}.png" for frame in range(count)]


def limit(what, size):
    return lambda: resource.setrlimit(what, (size, size))


class ResultTest(LifeTestCase):
    def population(self, arguments):
        return int(self.output_of(f"run {arguments}").split()[-1])

    def test_well_known_patterns_agree_with_golly(self):
        for arguments, generation, population in (
            ("r-pentomino --size 640x640", 1103, 116),
            ("r-pentomino --size 512x512", 1103, 113),
            ("gosper-gun", 300, 86),
            ("diehard", 129, 2),
            ("diehard", 130, 0),
            ("acorn", 100, 76),
        ):
            with self.subTest(arguments):
                output = self.output_of(f"run --pattern {arguments} --generations {generation}")
                self.assertIn("on the cpu", output)
                self.assertEqual(
                    output.splitlines()[-1], f"generation {generation} population {population}"
                )

    def test_options_override_what_the_file_says_and_nothing_else(self):
        (self.folder / "a.txt").write_text("x = 3, y = 3, rule = B36/S23:T10,8\nbo$2bo$3o!")
        for options, board in (
            ("", "10x8, B36/S23, wrapped edges"),
            (" --size 9x9", "9x9, B36/S23, wrapped edges"),
            (" --edges dead", "10x8, B36/S23, dead edges"),
            (" --rule 23/3", "10x8, B3/S23, wrapped edges"),
            (" --rule B2/S:P7", "7x7, B2/S, dead edges"),
        ):
            output = self.output_of(f"run --pattern a.txt --generations 0{options}")
            self.assertEqual(output.splitlines()[0], f"board {board}")
        self.assertEqual(self.population("--pattern a.txt --generations 100"), 5)
        self.assertEqual(self.population("--pattern a.txt --generations 100 --edges dead"), 4)

    def test_a_run_can_be_continued_from_its_output(self):
        soup = "run --random 0.4 --seed 7 --size 71x33 --edges wrap --rule B36/S23"
        self.output_of(f"{soup} --generations 50 --output whole.rle")
        self.output_of(f"{soup} --generations 20 --output part.rle")
        self.output_of("run --pattern part.rle --generations 30 --output part.rle")
        self.assertEqual(*((self.folder / name).read_text() for name in self.files()))

    def test_golly_continues_what_is_written(self):
        if not shutil.which("bgolly"):
            self.skipTest("bgolly is not installed")
        for world, name in (
            ("--random 0.4 --size 71x33 --edges wrap --rule B36/S23", "torus.rle"),
            ("--random 0.4 --size 70x34", "plane.rle"),
            ("--pattern gosper-gun", "gun.cells"),
        ):
            self.output_of(f"run {world} --generations 0 --output {name}")
            golly = subprocess.check_output(["bgolly", "-i", "1", "-m", "60", self.folder / name])
            self.assertEqual(int(golly.split()[-1]), self.population(f"{world} --generations 60"))


class LessonTest(LifeTestCase):
    def test_a_lesson_draws_the_same_frames_as_the_built_in_engine(self):
        self.need_solutions()
        soup = "run --random 0.4 --size 70x45 --generations 6 --every 2 --frames out"
        self.output_of(soup)
        expected = [(self.folder / name).read_bytes() for name in frame_names(4)]
        for lesson, ran in (
            ("2", r"02-flattened-arrays \(solution\) on the cpu in "),
            ("07-streams", r"07-streams \(solution\) on the (emulator \(not timed|gpu in )"),
        ):
            shutil.rmtree(self.folder / "out")
            output = self.output_of(f"{soup} --lesson {lesson} --solution", program=COURSE)
            self.assertRegex(output, ran)
            self.assertEqual([(self.folder / name).read_bytes() for name in self.files()], expected)

    def test_a_lesson_says_what_it_lacks(self):
        self.need_solutions()
        lesson = "run --generations 1 --lesson 02 --solution"
        self.output_of(lesson, program=COURSE)  # Building it may print a line too.
        self.assert_refused(f"{lesson} --edges wrap --frames out", "cannot wrap", program=COURSE)
        self.assert_refused(f"{lesson} --rule B36/S23", "only Conway's rule", program=COURSE)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_starter_is_called_not_started(self):
        self.use_as_first_lesson(starter_text(load_lessons()[0]))
        self.assertIn("(not started) on the cpu", self.output_of("run --generations 1 --lesson 1"))

    def test_a_lesson_that_does_not_compile_points_to_check(self):
        self.use_as_first_lesson("int broken(")
        self.assert_refused(
            "run --generations 1 --lesson 1", "does not compile; see ./course check 01"
        )

    def test_a_lesson_that_crashes_exits_or_hangs_leaves_no_file(self):
        self.use_as_first_lesson(FAULTY_LESSON)
        run = "run --generations 3 --lesson 1 --output a.rle"
        for fault, cause in (
            ("crash in set-up", "crashes: Segmentation fault; see ./course check 01"),
            ("crash in a step", "crashes: Segmentation fault"),
            ("exit in a step", "see ./course check 01"),
        ):
            self.environment["FAULT"] = fault
            self.assert_refused(run, cause, preexec_fn=limit(resource.RLIMIT_CORE, 0))
        self.environment["FAULT"] = "hang in a step"
        process = self.start(run)
        self.assertEqual(process.stderr.readline(), "hanging\n")
        process.terminate()
        # The lesson shares these pipes, so they close only once it has ended too.
        self.assertEqual(process.communicate(timeout=PATIENCE_SECONDS), ("", ""))
        self.assertEqual(self.files(), [])


class TunedPathTest(LifeTestCase):
    """The engine that `./course run` offers on a GPU. Here a lesson on the CPU stands in for it."""

    def setUp(self):
        super().setUp()
        tuned = replace(load_lessons()[0], features=("tuned-path",))
        self.use_as_lesson(tuned, FAULTY_LESSON)
        self.environment["FAULT"] = "none"

    def test_it_is_the_default_for_conways_rule_only(self):
        for options, engine in (
            ("", "01-serial-cpu"),
            (" --cpu", "the built-in engine"),
            (" --rule B36/S23", "the built-in engine"),
        ):
            self.assertIn(f"ran {engine} on", self.output_of(f"run --generations 1{options}"))
        self.assert_refused("run --generations 1 --cpu --lesson 1", "cannot be used together")

    def test_a_small_board_has_an_engine_of_its_own(self):
        listing = Path(self.environment["LIFE_LESSONS"])
        (large,) = json.loads(listing.read_text())
        small = large | {"label": "the small one", "features": ["small-board-path"]}
        listing.write_text(json.dumps([large, small]))
        for size, engine in (("9000x9000", "the small one"), ("10000x9000", "01-serial-cpu")):
            output = self.output_of(f"run --generations 0 --pattern glider --size {size}")
            self.assertIn(f"ran {engine} on", output)

    def test_the_cpu_takes_over_if_it_cannot_start(self):
        self.environment["FAULT"] = "exit in set-up"
        output, errors = self.start("run --pattern glider --generations 4").communicate()
        self.assertRegex(output, r"built-in engine.*\ngeneration 4 population 5\n\Z")
        self.assertRegex(errors, r"\A.*exits with status 0; using the CPU\n\Z")

    def test_course_offers_it_only_with_a_gpu(self):
        self.need_solutions()
        gpu = CudaTools(Path("nvcc"), Gpu("Some GPU", 90))
        for cuda, options, built in ((gpu, [], 1), (gpu, ["--cpu"], 0), (CudaTools(), [], 0)):
            entry = BuiltLesson("name", "label", "gpu", wraps=True, bits_per_cell=1)
            with (
                mock.patch("grading.life.handover.may_have_gpu", return_value=True),
                mock.patch("grading.life.handover.find_cuda_tools", return_value=cuda),
                mock.patch("grading.life.handover.build_lesson", return_value=entry) as build,
                mock.patch("os.execve"),
            ):
                cli.main(["run", "--generations=1", *options])
            sources = [call.args[2].source for call in build.mock_calls]
            tuned = ("14-the-record", "14b-launch-overhead")
            self.assertCountEqual(
                sources, [paths.SOLUTIONS / name / "life.cu" for name in tuned] * built
            )


class RefusalTest(LifeTestCase):
    def test_bad_options_get_one_line_and_write_nothing(self):
        for arguments, cause in (
            ("--size 10", "--size takes a width and a height"),
            ("--size 0x5", "--size takes"),
            ("--size 5x99999999999", "--size takes"),
            ("--random 1.5", "--random takes a density"),
            ("--random nan", "--random takes a density"),
            ("--seed -1", "--seed takes a whole number"),
            ("--edges round", "dead or wrap"),
            ("--rule B2-a/S12", "non-totalistic"),
            ("--colour", "--colour"),
            ("--pattern glider --random 0.5", "cannot be used together"),
            ("--lesson 03", "lessons run through `./course run`"),
            ("--solution", "--solution needs --lesson"),
            ("--at 1,1", "--at needs --pattern"),
            ("--pattern gl\nider", "no file or built-in pattern called gl?ider"),
            ("--pattern gosper-gun --size 20x20 --frames out", "36x9 and does not fit"),
            ("--size 1000000000x1000000000", "too large"),
            ("--heat-map", "--heat-map needs --frames or --gif"),
            ("--frames out --every 0", "--every takes"),
            ("--frames out --scale 100", "16384 pixels a side"),
            ("--frames out --crop 10x10+250+0", "beyond the board"),
            ("--gif life.cu", "ends in .gif"),
            ("--output life.cu", "must end in .rle or .cells"),
            ("--output missing/a.rle", "cannot write missing/a.rle"),
        ):
            with self.subTest(arguments):
                self.assert_refused(f"run --generations 1 {arguments}", cause)
                self.assertEqual(list(self.folder.iterdir()), [])
        self.assert_refused("run", "--generations is required")
        self.assert_refused("run --generations -1", "--generations takes")
        self.assert_refused("run --generations 1000000 --frames out", "larger --every")

    def test_a_board_beyond_the_memory_limit_is_refused_beforehand(self):
        self.assert_refused(
            "run --size 100000x100000 --generations 1",
            "it needs 3.8 GB of memory, and there is 2.0 GB",
            preexec_fn=limit(resource.RLIMIT_AS, 2 * 10**9),
        )

    def test_a_folder_that_cannot_be_made_is_named(self):
        (self.folder / "taken").write_text("mine")
        self.assert_refused("run --generations 1 --frames taken/out", "write frames to taken/out")

    def test_a_refused_run_keeps_the_older_frames(self):
        self.output_of("run --generations 2 --frames out")
        self.assert_refused("run --generations 0 --frames out --output a.png", "a.png")
        self.assertEqual(self.files(), frame_names(3))


class PictureTest(LifeTestCase):
    def test_frames_are_numbered_without_gaps_and_a_rerun_replaces_them(self):
        self.output_of("run --pattern glider --generations 10 --frames out")
        self.assertEqual(self.files(), frame_names(11))
        sixth = (self.folder / "out/frame-000006.png").read_bytes()
        output = self.output_of("run --pattern glider --generations 10 --every 3 --frames out")
        self.assertEqual(self.files(), frame_names(4))
        self.assertIn("generation 10 ", output)
        third = (self.folder / "out/frame-000002.png").read_bytes()
        self.assertEqual(third.partition(b"IDAT")[2], sixth.partition(b"IDAT")[2])

    def test_a_frame_has_the_size_asked_for(self):
        for options, size in (
            ("--size 30x20 --scale 3", (90, 60)),
            ("--size 30x20", (480, 320)),
            ("--size 5000x10", (1667, 4)),
            ("--size 301x200 --zoom-out 10", (31, 20)),
            ("--size 5000x10 --crop 7x5+4993+5 --scale 2", (14, 10)),
        ):
            self.output_of(f"run --generations 0 --frames out {options}")
            self.assertEqual(png_size(self.folder / "out/frame-000000.png"), size, options)

    def test_giflib_is_installed_when_a_gif_is_asked_for_and_only_then(self):
        for option, installs in (("--gif=a.gif", [mock.call("giflib")]), ("--frames=out", [])):
            with (
                mock.patch("grading.commands.run.hand_over"),
                mock.patch("grading.commands.run.ensure_optional") as install,
            ):
                cli.main(["run", "--generations=1", option])
            self.assertEqual(install.mock_calls, installs)

    def test_an_interrupt_leaves_only_whole_frames(self):
        self.need("giflib")
        for interrupt in (signal.SIGINT, signal.SIGTERM):
            process = self.start(
                f"{ENDLESS} --frames out --gif a.gif --output a.rle",
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            self.wait_until((self.folder / "out/frame-000005.png").exists, "the sixth frame")
            process.send_signal(interrupt)
            self.assertEqual(process.wait(), -interrupt)
            self.assertEqual(self.files(), frame_names(len(self.files())))
            for name in self.files():
                self.assertTrue((self.folder / name).read_bytes().endswith(PNG_END), name)
            shutil.rmtree(self.folder / "out")

    def test_a_write_that_fails_leaves_the_older_file(self):
        self.need("giflib")
        for option, name in (("--gif", "a.gif"), ("--output", "a.rle"), ("--frames", "out")):
            for older in ("a.gif", "a.rle"):
                (self.folder / older).write_text("older")
            self.assert_refused(
                f"run --generations 3 {option} {name}",
                f"cannot write {name}",
                preexec_fn=limit(resource.RLIMIT_FSIZE, 2000),
            )
            self.assertEqual(self.files(), ["a.gif", "a.rle"])
            self.assertEqual({(self.folder / file).read_text() for file in self.files()}, {"older"})

    def test_a_terminal_gets_a_progress_bar_and_a_short_run_none(self):
        self.assertEqual(self.start("run --generations 20000").communicate()[1], "")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.start("run --generations 1000000000000", stderr=terminal)
        os.close(terminal)
        self.assertRegex(os.read(screen, 200).decode(), r"\] generation \d+ of 1000000000000")

    def test_long_work_shows_in_a_log_too(self):
        run = self.start("run --generations 1000000000000")
        self.use_as_first_lesson(FAULTY_LESSON)
        self.environment["FAULT"] = "hang in a step"
        bench = self.start("bench --size 64x64")
        self.assertRegex(
            run.stderr.readline(), r"\Ageneration [1-9]\d* of 1000000000000, \d+ s left"
        )
        self.assertRegex(bench.stderr.readline(), r"\ATiming .* \(\d+ s so far\)\n")
