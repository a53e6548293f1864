"""Every file that a run leaves for the instructor."""

from collections.abc import Iterator

from grading.classroom import results_folder
from grading.classroom.feedback import feedback_files
from grading.classroom.moodle import FilledWorksheet
from grading.classroom.report import report_html
from grading.classroom.results import ClassResults
from grading.classroom.spreadsheets import canvas_rows, grade_rows, not_taken_rows, time_rows
from grading.classroom.store import Store
from grading.documents.tables import table_bytes


def output_files(
    results: ClassResults, store: Store, worksheet: FilledWorksheet | None
) -> Iterator[tuple[str, bytes]]:
    """Names and contents, one at a time, so that memory does not grow with the class."""
    for grade in results.grades:
        yield from feedback_files(grade, results, store)
    yield results_folder.REPORT, report_html(results).encode()
    canvas = canvas_rows(
        results.grades, results.assignment, results.possible, results.canvas_points
    )
    yield results_folder.CANVAS, table_bytes(canvas)
    yield results_folder.NOT_TAKEN, table_bytes(not_taken_rows(results.grades))
    if results.gpu:
        yield results_folder.TIMES, table_bytes(time_rows(results.grades, results.gpu))
    if worksheet:
        yield results_folder.MOODLE, table_bytes(worksheet.rows)
    yield results_folder.GRADES, table_bytes(grade_rows(results.grades, results.lessons))
