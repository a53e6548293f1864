"""The one thing that most limits a kernel, what to try, and the lesson that teaches it."""

from grading.profile.advice.choice import advice_on, advice_on_copies
from grading.profile.advice.words import Advice

__all__ = ["Advice", "advice_on", "advice_on_copies"]
