"""Lists submissions that resemble each other or the public solution, for a person to look at."""

from grading.similarity.findings import Work
from grading.similarity.report import FOLDER, PAGE, TABLE, Report, prepare, similarity_report

__all__ = ["FOLDER", "PAGE", "TABLE", "Report", "Work", "prepare", "similarity_report"]
