"""Writes the questions as Moodle XML, with a category for each lesson."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from grading.teaching.bank import Bank, Question, as_html

MARK = b"<!-- Written by ./course quiz -->"


def _add_text(parent: Element, name: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, name, attributes)
    SubElement(element, "text").text = text
    return element


def _add_question(quiz: Element, name: str, question: Question) -> None:
    element = SubElement(quiz, "question", type="multichoice" if question.choices else "numerical")
    _add_text(element, "name", name)
    _add_text(element, "questiontext", as_html(question.text), format="html")
    _add_text(element, "generalfeedback", as_html(question.feedback), format="html")
    SubElement(element, "defaultgrade").text = "1"
    if not question.choices:
        answer = _add_text(element, "answer", f"{question.number:f}", fraction="100")
        SubElement(answer, "tolerance").text = f"{question.tolerance:f}"
        return
    for setting in ("single", "shuffleanswers"):
        SubElement(element, setting).text = "true"
    for choice in question.mixed_choices():
        fraction = "100" if choice.is_right else "0"
        answer = _add_text(
            element, "answer", as_html(choice.text), fraction=fraction, format="html"
        )
        _add_text(answer, "feedback", as_html(choice.feedback), format="html")


def moodle_xml(bank: Bank) -> bytes:
    """For the question bank's Import."""
    quiz = Element("quiz")
    for lesson, questions in bank:
        # One slash starts a subcategory, and two stand for a slash.
        name = f"{lesson.number} {lesson.title}".replace("/", "//")
        category = SubElement(quiz, "question", type="category")
        _add_text(category, "category", f"$course$/top/CUDA Life/{name}")
        for question in questions:
            _add_question(quiz, f"{lesson.number}: {question.title}", question)
    ElementTree.indent(quiz)
    body = ElementTree.tostring(quiz, encoding="unicode").encode()
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + MARK + b"\n" + body + b"\n"
