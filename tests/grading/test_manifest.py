"""`lessons/course.json` as an instructor edits it."""

import json

from class_support import FolderTest

from grading.lessons.manifest import graded_lessons, load_lessons
from grading.system.errors import CourseError

ENTRY = {"name": "01-first", "title": "First", "file": "life.cpp", "points": 2.5}


class ManifestTest(FolderTest):
    def load(self, *entries, version=1):
        path = self.folder / "course.json"
        path.write_text(json.dumps({"format": version, "lessons": entries}), encoding="utf-8-sig")
        return load_lessons(path)

    def test_a_lesson_that_does_not_count_is_graded_only_when_named(self):
        first, second = course = self.load(ENTRY, ENTRY | {"name": "02-second", "counts": False})
        self.assertEqual(first.points, 2.5)
        self.assertEqual(graded_lessons(course, None), [first])
        self.assertEqual(graded_lessons(course, "02, 1"), [first, second])

    def test_a_list_of_lessons_may_hold_ranges(self):
        course = self.load(*(ENTRY | {"name": f"0{number}-x"} for number in range(1, 6)))
        self.assertEqual(graded_lessons(course, "04-5, 1"), [course[0], *course[3:]])
        self.assertEqual(graded_lessons(course, "02-x"), [course[1]])
        for wanted, reason in (("4-2", "runs backwards"), ("4-9", "no lesson '9'")):
            with self.assertRaisesRegex(CourseError, reason):
                graded_lessons(course, wanted)

    def test_a_slip_is_named(self):
        for entries, reason in (
            ([ENTRY | {"points": "10"}], '"points" of 01-first'),
            ([ENTRY | {"points": -1}], '"points" of 01-first'),
            ([ENTRY | {"counts": "no"}], "true or false"),
            ([ENTRY | {"count": False}], 'unknown key "count"'),
            ([ENTRY | {"features": ["analyses"]}], "a list from analysis"),
            ([ENTRY | {"edges": "wrap"}], '"edges" of 01-first must be a list from dead, wrap'),
            ([ENTRY | {"edges": ["dead", "torus"]}], "a list from dead, wrap, unlike .*torus"),
            ([ENTRY | {"edges": None}], '"edges" of 01-first'),
            ([ENTRY | {"edges": []}], "dead, wrap or both"),
            ([ENTRY | {"bits_per_cell": "8"}], "a whole number"),
            ([ENTRY | {"bits_per_cell": 0}], "a whole number"),
            ([ENTRY | {"file": "../life.cu"}], "a name such as"),
            (["01-first"], "in braces"),
            ([ENTRY | {"part": 2}], '"part" of 01-first'),
            ([ENTRY | {"name": "first"}], "starts with its number"),
            ([ENTRY | {"file": None}], '"file" must be text'),
            ([{"name": "01-first"}], "'title' is missing"),
            ([ENTRY, ENTRY | {"name": "1-again"}], "same number"),
            ([], "no lessons"),
        ):
            with self.subTest(reason), self.assertRaisesRegex(CourseError, reason):
                self.load(*entries)

    def test_a_key_that_is_there_twice_is_refused(self):
        lesson = json.dumps(ENTRY).replace("}", ', "points": 20}')
        (self.folder / "course.json").write_text(f'{{"format": 1, "lessons": [{lesson}]}}')
        with self.assertRaisesRegex(CourseError, '01-first has "points" twice'):
            load_lessons(self.folder / "course.json")

    def test_a_later_format_is_refused(self):
        with self.assertRaisesRegex(CourseError, "format is 2"):
            self.load(ENTRY, version=2)
