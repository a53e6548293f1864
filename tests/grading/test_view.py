"""`life view` on a virtual X display, with real mouse and key events."""

import shutil
import struct
import subprocess

from life_program import COURSE, FAULTY_LESSON, PATIENCE_SECONDS, LifeTestCase, children_of

LIVE, DEAD, THREE_NEIGHBOURS = 0xB4F078, 0x0D1117, 0x2C728E


def pixel_of(column, row):
    """The middle of a cell of the empty board that the window opens with."""
    return 11 + 12 * column + 6, 12 + 12 * row + 6


class WithSdl(LifeTestCase):
    def setUp(self):
        self.need("sdl2")
        super().setUp()
        for variable in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
            self.environment.pop(variable, None)


class NoDisplayTest(WithSdl):
    def test_it_says_so_and_points_to_gif(self):
        self.assert_refused("view", "no display to open a window on; `./course run")
        self.assert_refused("view", "--gif", program=COURSE)


class WindowTest(WithSdl):
    def setUp(self):
        if not (shutil.which("Xvfb") and shutil.which("xdotool")):
            self.skipTest("Xvfb and xdotool are not installed")
        super().setUp()
        server = self.start(
            "-displayfd 1 -screen 0 1120x700x24 -nolisten tcp -noreset -fbdir .",
            program="Xvfb",
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)  # A kill would leave its lock file behind.
        self.environment["DISPLAY"] = f":{int(server.stdout.readline())}"

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.check_output(
            command, env=self.environment, text=True, timeout=PATIENCE_SECONDS
        )

    def open(self, arguments="view", **options):
        self.viewer = self.start(arguments, **options)
        self.window = int(self.xdotool("search", "--sync", "--name", "CUDA Life: generation 0"))
        self.xdotool("windowmove", self.window, 0, 0, "windowfocus", "--sync", self.window)

    def drag(self, button, start, end):
        self.xdotool(
            *("mousemove", *pixel_of(*start), "mousedown", button),
            *("mousemove", *pixel_of(*end), "mouseup", button),
        )

    def expect_title(self, text):
        self.wait_until(lambda: text in self.xdotool("getwindowname", self.window), text)

    def expect_colour(self, pixel, colour):
        def colour_on_screen():
            screen = (self.folder / "Xvfb_screen0").read_bytes()  # In the XWD format.
            header = struct.unpack_from(">20I", screen)
            header_bytes, bytes_per_line, colours = header[0], header[12], header[19]
            offset = header_bytes + 12 * colours + pixel[1] * bytes_per_line + pixel[0] * 4
            return struct.unpack_from("=I", screen, offset)[0] & 0xFFFFFF

        self.wait_until(lambda: colour_on_screen() == colour, f"{colour:06X} at {pixel}")

    def test_draw_step_save_clear_load_and_quit(self):
        self.open()
        self.drag(1, (10, 5), (13, 5))
        self.drag(3, (13, 4), (13, 6))
        self.expect_title("generation 0, population 3")
        self.expect_colour(pixel_of(10, 5), LIVE)
        self.xdotool("key", "n")
        self.expect_colour(pixel_of(11, 4), LIVE)
        self.expect_colour(pixel_of(10, 5), DEAD)
        self.xdotool("key", "h")
        self.expect_colour(pixel_of(10, 5), THREE_NEIGHBOURS)

        self.xdotool("type", "sMy blinker.rle\rc")
        self.expect_title("generation 0, population 0")
        self.assertIn("4$11bo$11bo$11bo!", (self.folder / "My blinker.rle").read_text())
        self.xdotool("type", "lMy blinker.rle\rq")
        self.assertEqual(self.viewer.communicate(), ("generation 0 population 3\n", ""))

    def test_start_pause_and_reset(self):
        self.open("view --pattern diehard --size 64x48")
        self.xdotool("key", "d", "Return")
        self.expect_title("running")
        self.expect_colour(pixel_of(29, 24), DEAD)
        self.xdotool("key", "space")
        self.expect_title("generation")
        self.assertNotIn("generation 0,", self.xdotool("getwindowname", self.window))
        self.xdotool("key", "r")
        self.expect_title("generation 0, population 7")
        self.expect_colour(pixel_of(29, 24), LIVE)

    def test_the_board_carries_over_from_engine_to_engine(self):
        self.need_solutions()
        self.open("view --pattern r-pentomino --size 64x48 --solution --lesson 2", program=COURSE)
        for key, title in (
            ("n", "generation 1, population 6 - 02-flattened-arrays (solution) on the cpu"),
            ("Tab", "generation 1, population 6 - 03-naive-kernel (solution)"),
            ("n", "generation 2, population 7 - 03"),
            ("shift+Tab", "- 02"),
            ("shift+Tab", "- 01"),
            ("shift+Tab", "- the built-in engine"),
            ("n", "generation 3, population 9"),
        ):
            self.xdotool("key", key)
            self.expect_title(title)

    def test_tab_ends_a_lesson_wherever_it_hangs(self):
        self.use_as_first_lesson(FAULTY_LESSON)
        for place in ("set-up", "a step", "the destructor"):
            self.environment["FAULT"] = f"hang in {place}"
            self.open("view --pattern r-pentomino --size 64x48 --lesson 1")
            self.wait_until(lambda: children_of(self.viewer), "the lesson's process")
            if place == "a step":
                self.xdotool("key", "n")
            if place != "the destructor":
                self.assertEqual(self.viewer.stderr.readline(), "hanging\n")
            self.xdotool("key", "Tab")
            self.expect_title("generation 0, population 5 - the built-in engine")
            self.assertEqual(children_of(self.viewer), [])
            self.xdotool("key", "n")
            self.expect_title("generation 1, population 6")
            self.xdotool("key", "q")
            self.assertEqual(self.viewer.wait(PATIENCE_SECONDS), 0)

    def test_pan_and_zoom(self):
        self.open("view --pattern block --size 64x48 --at 10,10")
        self.drag(2, (20, 20), (25, 20))
        self.expect_colour(pixel_of(15, 10), LIVE)
        self.xdotool("key", "Up")
        self.expect_colour(pixel_of(15, 15), LIVE)
        self.xdotool("mousemove", *pixel_of(15, 15), "click", "--repeat", 5, 4)
        self.expect_colour(pixel_of(19, 19), LIVE)
        self.xdotool("key", "z")
        self.expect_colour(pixel_of(10, 10), LIVE)
