"""A term's settings file, its clock and its roster."""

import unittest
from zoneinfo import ZoneInfo

from term_support import TermCase, on_canvas, write

from grading.classroom.students import Student
from grading.system.errors import CourseError
from grading.term import clock
from grading.term.roster import roster_of
from grading.term.settings import read_term

NEW_YORK = ZoneInfo("America/New_York")


class Clock(unittest.TestCase):
    def test_each_platforms_way_to_write_a_time(self):
        for text in (
            "2026-10-09 23:59",
            "2026-10-09 23:59:59",
            "2026-10-10T03:59:12Z",
            "2026-10-09 20:59:26 -0700",
            "Friday, 9 October 2026, 11:59\N{NARROW NO-BREAK SPACE}PM",
            "Friday, October 9, 2026, 11:59 PM",
            "9.10.2026 23:59",
        ):
            self.assertEqual(str(clock.moment(text, NEW_YORK)), "2026-10-10 03:59:00+00:00", text)
        self.assertEqual(clock.moment("9 Oct 2026, 12:05 AM", NEW_YORK).hour, 4)

    def test_a_time_that_is_unclear_is_refused(self):
        for text, cause in (
            ("10/09/2026 23:59", "write a date"),
            ("2026-10-09", "write a date"),
            ("2026-02-30 12:00", "no such time"),
            ("2026-03-08 02:30", "skip"),
            ("2026-11-01 01:30", "comes twice"),
        ):
            self.assertRaisesRegex(ValueError, cause, clock.moment, text, NEW_YORK)

    def test_a_day_ends_by_the_wall_clock_when_the_clocks_change(self):
        for due, handed_in, days in (
            ("2026-10-31 23:59", "2026-10-31 23:59:59", 0),
            ("2026-10-31 23:59", "2026-11-01 00:00", 1),
            ("2026-10-31 23:59", "2026-11-01 23:59", 1),  # 25 hours.
            ("2026-10-31 23:59", "2026-11-02 00:00", 2),
            ("2026-03-07 23:59", "2026-03-09 00:10", 2),  # 23 hours and 11 minutes.
            ("2026-03-07 23:59", "2026-01-01 00:10", 0),
        ):
            instants = (clock.moment(text, NEW_YORK) for text in (handed_in, due))
            self.assertEqual(clock.days_late(*instants, NEW_YORK), days, handed_in)


class Settings(TermCase):
    def test_it_reads_as_people_type_it(self):
        self.settings("Grace_Days: 2 days\npenalty per day = 7,5 %  # of the maximum")
        clean = read_term(self.file)
        lines = self.file.read_text().replace("[term]", "[Term]").splitlines()
        write(self.file, "\ufeff" + "\r\n".join(" " * (n % 3) + x for n, x in enumerate(lines)))
        self.assertEqual(read_term(self.file), clean)
        self.assertEqual((clean.grace_days, clean.penalty.points(40)), (2, 3))
        self.assertEqual(clean.assignment("ONE").results, self.folder.resolve() / "one")
        self.assertRaisesRegex(CourseError, "it has one, two", clean.assignment, "three")

    def test_each_mistake_is_named(self):
        for changes, cause in (
            ({"term": "grace dys = 2"}, 'did you mean "grace days"'),
            ({"term": "penalty per day = 10"}, '"10%" or "10 points"'),
            ({"term": "out = ."}, "results must lie outside"),
            ({"one": "weight = 2"}, "weight"),
            ({"one": "variants = perhaps"}, "yes or no"),
            ({"lessons": "93"}, "[assignment one]: there is no lesson"),
            ({"more": "[asignment three]"}, 'did you mean "assignment"'),
            ({"more": "[extensions on]"}, 'did you mean "one"'),
            ({"more": "[extensions one]\ns01 = 2026-01-01 12:00"}, "before the due date"),
            ({"more": "[extensions one]\nStudent 1 = 2 days"}, "did you mean Student 01"),
            ({"more": "[extensions one]\ns01 = 2 days\n4001 = excused"}, "is there twice"),
        ):
            with self.subTest(cause):
                self.settings(**changes)
                self.refused(cause)
        for old, new, cause in (
            ("format = 1", "format = 2\nnewer = 1", "has format 2"),
            ("America/New_York", "EST", "needs a place"),
            ("America/New_York", "Berlin", "Europe/Berlin"),
            ("results = two", "results = one", "same results folder"),
        ):
            self.settings()
            write(self.file, self.file.read_text().replace(old, new))
            self.refused(cause)


class Roster(TermCase):
    def roster(self, text=None):
        if text:
            write(self.folder / "roster.csv", text)
        return roster_of(read_term(self.file))

    def test_canvas(self):
        roster = self.roster()
        self.assertEqual([one.id for one in roster.people], ["4001", "4002", "4003", "4004"])
        self.assertEqual(roster.people[0].identifiers, ("4001", "0070001", "s01@example.edu"))
        self.assertEqual(roster.person_of(Student("renamed", "4002", "canvas")).id, "4002")
        self.assertIsNone(roster.person_of(Student("student02", "5555", "canvas")))

    def test_a_spreadsheets_id_is_not_taken_for_a_platforms(self):
        roster = self.roster("Class list\n\nID;Name\n4002;Student 01\n31;Student 02\n")
        self.assertEqual(roster.person_of(on_canvas(2)).name, "Student 02")
        self.assertEqual(roster.person_of(Student("Student 01", "31", "moodle")).name, "Student 01")
        self.assertIsNone(roster.person_of(Student("Student 09", "31", "moodle")))

    def test_moodles_worksheet_tells_namesakes_apart(self):
        people = (
            "First name,Last name,ID number,Email address\nStudent,A,,a@x.edu\nStudent,A,,b@x.edu\n"
        )
        second = Student("Student A", "32", "moodle")
        self.assertIsNone(self.roster(people).person_of(second))
        sheet = "Identifier,Full name,Email address\nParticipant 32,Student A,B@x.edu\n"
        write(self.folder / "sheet.csv", sheet)
        self.settings(one="worksheet = sheet.csv")
        self.assertEqual(self.roster().person_of(second).id, "b@x.edu")
        self.assertEqual(self.roster(sheet).people[0].identifiers, ("B@x.edu",))

    def test_loose_names(self):
        roster = self.roster(
            'name,student_id,E-mail\n"Één, Student",0070001,se@x.edu\nStudent Two,70002,st@x.edu\n'
            "Student Two,70003,st2@x.edu\n"
        )
        for name, wanted in {
            "student_een": "0070001",
            "Een-Student lesson 03 final": "0070001",
            "70001": "0070001",
            "hw3_st2": "70003",
            "ST@x.edu": "70002",
            "Student Two 70003": None,
            "Student Two": None,
            "Student Een Junior": None,
            "studnet een": None,
            "se_st": None,
            "se2": None,
            "life": None,
        }.items():
            person = roster.person_of(Student(name))
            self.assertEqual(person and person.id, wanted, name)

    def test_a_roster_that_would_mix_people_up_is_refused(self):
        for text, cause in (
            ("name,id\nStudent 01,7\nStudent 02,007\n", "line 3"),
            ("name\nStudent 01\nStudent 01\n", "an id of their own"),
            ("name,id\nStudent 01,1.23E+11\n", "rounded"),
            ("name,id\n", "lists nobody"),
            ("who\nStudent 01\n", "no header row"),
        ):
            self.assertRaisesRegex(CourseError, cause, self.roster, text)
