"""What `docs/notebook.ipynb` calls. Jupyter finds the pictures through `_repr_html_`."""

from grading.notebook.draft import Draft
from grading.notebook.pictures import Pictures, profile
from grading.notebook.programs import set_up
from grading.notebook.timings import Timings, measure_timings, recorded_timings
from grading.notebook.world import World

__all__ = [
    "Draft",
    "Pictures",
    "Timings",
    "World",
    "measure_timings",
    "profile",
    "recorded_timings",
    "set_up",
]
