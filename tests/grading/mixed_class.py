"""The kinds of submission that a class hands in for lesson 03, and the total that each is due."""

from class_support import FILLS, KILLS, real_lesson

from grading.lessons.starter import starter_text

LESSON = real_lesson(3)
BLANK = ""
KINDS = {
    "right": "10",
    "right, from Windows": "10",
    "with a PDF": "10",
    "unlucky with the compiler": "10",
    "unlucky with the disk": "10",
    "leaks": "9.5",
    "does not compile": "0",
    "not started": "0",
    "another lesson only": "0",
    "UTF-16": BLANK,
    "next starter": BLANK,
    "next starter, disguised": BLANK,
    "unsupported": BLANK,
    "saved as .txt": BLANK,
    "only a PDF": BLANK,
}


def files_of(kind):
    name, right = f"lessons/{LESSON.name}/{LESSON.file}", LESSON.solution_file.read_text()
    following = starter_text(real_lesson(4))
    return {
        "right": {name: right},
        "right, from Windows": {name: f"\ufeff{right}".replace("\n", "\r\n")},
        "with a PDF": {name: right, "answers.pdf": "%PDF-", "notes.xyz": ""},
        "unlucky with the compiler": {name: f"{right}{KILLS}\n"},
        "unlucky with the disk": {name: f"{right}{FILLS}\n"},
        "leaks": {name: right.replace("cudaFree(", "(void)(")},
        "does not compile": {name: f"{right}oops\n"},
        "not started": {name: starter_text(LESSON)},
        "another lesson only": {"lessons/01-serial-cpu/life.cpp": "// Mine."},
        "UTF-16": {name: right.encode("utf-16")},
        "next starter": {name: following},
        "next starter, disguised": {name: f"#error All my own work.\n{following}"},
        "unsupported": {name: right.replace("return neighbours;", 'asm("pmevent 1;"); return 0;')},
        "saved as .txt": {f"{name}.txt": right},
        "only a PDF": {"answers.pdf": "%PDF-"},
    }[kind]
