"""Works the pictures of `./course profile --html` in Chromium. Needs `.ci/requirements.txt`."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from grading.notebook import Pictures  # noqa: E402


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


class PicturesTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        for mistake in ("race", "overrun"):
            words = [
                "tests/programs/pictured.cu",
                "--html",
                cls.folder / f"{mistake}.html",
                "--",
                mistake,
            ]
            subprocess.run(
                [ROOT / "course", "profile", *words], cwd=ROOT, capture_output=True, check=False
            )
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        cls.browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

    def open(self, name="race", **options):
        self.page = self.browser.new_page(**options)
        troubles = []
        self.page.on("pageerror", troubles.append)
        self.page.on("console", lambda message: troubles.append(message.text))
        self.page.on(
            "request", lambda asked: asked.is_navigation_request() or troubles.append(asked.url)
        )
        self.page.goto((self.folder / f"{name}.html").as_uri())
        self.addCleanup(self.assertEqual, troubles, [])
        self.addCleanup(self.page.close)
        return self.page

    def card(self, kernel, picture):
        return self.open().locator(
            f"section:has(h2:text('Kernel {kernel}:')) [data-picture={picture}]"
        )

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def test_a_request_is_picked_by_line_warp_and_step_with_the_keyboard(self):
        card = self.card("transpose", "request")
        # It opens at the line that the advice names.
        expect(card.locator(".verdict")).to_contain_text("32 wavefronts: a bank conflict")
        expect(card.locator("rect.clash")).to_have_count(31)
        card.get_by_label("Line", exact=True).focus()
        self.press("ArrowUp")
        expect(card.locator(".verdict")).to_contain_text("128 bytes lie in 4 sectors")
        self.press("Tab", "End", "Tab", "End")
        expect(card.locator(".verdict")).to_contain_text(
            re.compile("Step 8 of 8.* write .*1 wavefront: no bank conflict")
        )
        self.press("Tab", "Tab", "Enter")
        # Thread (5, 7) writes row 31.
        expect(card.locator("table tr").nth(6)).to_have_text(f"5(5, 7){31 * 128 + 5 * 4}5")

    def test_a_stride_shows_its_waste_and_source_stays_text(self):
        card = self.card("every_third", "request")
        expect(card.locator(".verdict")).to_contain_text(
            "12 sectors, so 384 bytes move, and 33% are used"
        )
        expect(card.locator("rect.sector")).to_have_count(12)
        expect(self.page.locator("#injected")).to_have_count(0)
        expect(card.get_by_label("Line", exact=True)).to_contain_text("</script>")

    def test_lanes_diverge_and_wait(self):
        card = self.card("blur", "lanes")
        expect(card.locator(".tall rect.idle")).to_have_count(0)
        card.get_by_label("Warp", exact=True).focus()
        self.press("ArrowDown")
        # 180 elements leave 20 lanes of warp 1 a second round.
        idle = card.locator(".tall rect.idle").count()
        self.assertEqual((idle > 0, idle % 12), (True, 0))
        self.press("ArrowDown")
        expect(card.locator(".verdict")).to_contain_text(
            re.compile(r"1 barrier, and waits there as long as \d+")
        )

    def test_the_tile_names_its_writer_and_readers(self):
        card = self.card("blur", "tile")
        expect(card).to_contain_text("18 across and 10 down. The dashed line")
        expect(card.locator(".verdict")).to_contain_text("No thread of this block read it")
        card.get_by_label("Row length").focus()
        self.press("Tab", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight")
        said = r"Element 38.*Thread \(6, 2\) wrote it.* 4 threads read it.*: "
        said += r"\(1, 0\), \(0, 1\), \(2, 1\), \(1, 2\)\."
        expect(card.locator(".verdict")).to_contain_text(re.compile(said))
        expect(card.locator("rect.reader")).to_have_count(4)
        card.get_by_label("Array", exact=True).select_option(label="global array 1 (read)")
        expect(card.get_by_label("Row length")).to_have_value("96")
        expect(card).to_contain_text("18 across and 10 down")

    def test_every_choice_draws(self):
        page = self.open()
        for select in page.locator("select").all():
            for index in range(select.locator("option").count()):
                select.select_option(index=index)
        self.assertNotRegex(
            page.locator("body").inner_html().partition("<script>")[0], "NaN|undefined|Infinity"
        )

    def test_findings_roofline_and_streams(self):
        page = self.open()
        expect(page.locator("#findings svg")).to_contain_text(
            re.compile("thread 31 reads.*thread 32 writes")
        )
        expect(page.locator("#roofline rect.dot")).to_have_count(4)
        for kind, count in (("upload", 1), ("kernel", 4), ("download", 1)):
            expect(page.locator(f"#timeline rect.{kind}")).to_have_count(count)
        expect(page.locator("#timeline")).to_contain_text("estimated for the H100")
        for link in page.locator("a").all():
            expect(page.locator(link.get_attribute("href"))).to_have_count(1)
        expect(self.open("overrun").locator("#findings rect.outside.struck")).to_have_count(1)

    def test_it_is_legible_in_light_and_dark_and_fits_a_narrow_window(self):
        for scheme in ("light", "dark"):
            page = self.open(color_scheme=scheme, viewport={"width": 420, "height": 800})
            paper = luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))
            self.assertEqual(paper > 0.5, scheme == "light")
            inks = "(all) => all.map((one) => getComputedStyle(one).fill)"
            for ink in set(page.locator("text:not(.on)").evaluate_all(inks)):
                darker, lighter = sorted((paper, luminance(ink)))
                self.assertGreater((lighter + 0.05) / (darker + 0.05), 4.5)
            self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), 420)

    def test_it_works_inside_a_notebooks_frame(self):
        frame = Pictures((self.folder / "race.html").read_text("utf-8"))._repr_html_()
        (self.folder / "notebook.html").write_text(f'<meta charset="utf-8">{frame}', "utf-8")
        inside = self.open("notebook").frame_locator("iframe")
        inside.get_by_role("link", name="Roofline and streams").click()
        expect(inside.locator("[data-picture] .verdict")).to_have_count(12)


if __name__ == "__main__":
    unittest.main()
