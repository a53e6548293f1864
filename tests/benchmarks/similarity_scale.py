"""Measures the similarity report: its time and memory, or what it catches. It is no test.

PYTHONPATH=tests/grading python3 -m tests.benchmarks.similarity_scale 600
PYTHONPATH=tests/grading python3 -m tests.benchmarks.similarity_scale --accuracy
"""

import argparse
import random
import resource
import time

import similar_class as made

from grading import similarity
from grading.lessons.manifest import find_lesson, load_course, named_lessons
from grading.lessons.starter import read_source
from grading.similarity.findings import compare


def works(lesson, texts):
    return [similarity.Work(str(name), lesson, text.encode, "") for name, text in texts.items()]


def flagged(matches):
    return [(one.first.name, one.second.name) for one in matches if one.is_flagged]


def scale(size):
    lesson = find_lesson(load_course(), "08")
    handed_in = works(lesson, made.generated_class(lesson, size))
    similarity.prepare()
    started = time.process_time()
    report = similarity.similarity_report(handed_in, "Similarity")
    seconds = time.process_time() - started
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    entry, written = len(report.files[similarity.PAGE]), sum(map(len, report.files.values()))
    print(f"{seconds:.1f} CPU-seconds, {memory:.0f} MiB")
    print(f"Entry page {entry / 1024:.0f} KiB, {written / 1024:.0f} KiB in all")
    print(report.summary)


def copies_of_solutions(course, chance):
    missed = []
    for lesson in course:
        copy = made.disguised(read_source(lesson.solution_file), chance)
        if not flagged(compare(lesson, works(lesson, {"copy": copy})).with_solution):
            missed.append(lesson.number)
    print(f"Disguised solutions: {len(course) - len(missed)} of {len(course)}; not", *missed)


def copies_of_classmates(course, chance):
    caught = first = copies = alarms = pairs = 0
    for lesson in named_lessons(course, "03-13"):
        texts = dict(enumerate(made.individual_answers(lesson)))
        alarms += len(flagged(compare(lesson, works(lesson, texts)).pairs))
        pairs += len(texts) * (len(texts) - 1) // 2
        for number, text in texts.items():
            found = compare(lesson, works(lesson, {**texts, "copy": made.disguised(text, chance)}))
            caught += (str(number), "copy") in flagged(found.pairs)
            first += (str(number), "copy") in [
                (m.first.name, m.second.name) for m in found.pairs[:3]
            ]
            copies += 1
    print(f"Disguised classmates: {caught} of {copies} flagged, {first} in the top three")
    print(f"Their originals: {alarms} of {pairs} pairs flagged")


def honest_classes(course, chance):
    for lesson in named_lessons(course, "01,08"):
        pairs, files = [], []
        for _ in range(5):
            texts = {n: made.honest(lesson, chance) for n in range(60)}
            found = compare(lesson, works(lesson, texts))
            pairs.append(len(flagged(found.pairs)))
            files.append(len(flagged(found.with_solution)))
        print(f"Honest classes of 60, {lesson.number}: {pairs} pairs, {files} like the solution")


def versions(course, chance):
    lesson = find_lesson(course, "03")
    plain = made.without_comments(read_source(lesson.solution_file))
    styles = [(chance.randrange(4), chance.randrange(4)) for _ in range(60)]
    texts = {n: plain + made.version(style, chance) for n, style in enumerate(styles)}
    print(f"60 honest versions: {len(flagged(compare(lesson, works(lesson, texts)).pairs))} pairs")
    places = []
    for text, style in zip(made.individual_answers(lesson), styles, strict=False):
        one, other = (text + made.version(style, chance) for _ in range(2))
        found = compare(
            lesson, works(lesson, {**texts, "a": one, "b": made.disguised(other, chance)})
        )
        pairs = flagged(found.pairs)
        places.append(pairs.index(("a", "b")) + 1 if ("a", "b") in pairs else "missed")
    print("The rank of a copy that was fitted to another version:", *places)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="?", default=60)
    parser.add_argument("--accuracy", action="store_true")
    options = parser.parse_args()
    if not options.accuracy:
        scale(options.students)
        return
    course = [lesson for lesson in load_course() if not lesson.is_blank]
    for measure in (copies_of_solutions, copies_of_classmates, honest_classes, versions):
        measure(course, random.Random(1))


if __name__ == "__main__":
    main()
