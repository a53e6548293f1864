"""For `life bench`: takes a request for one row's estimate as JSON, and prints the answer."""

import json
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from grading.profile.gpus import find_gpu
from grading.profile.lessons import estimate_lesson
from grading.profile.programs import required_toolkit
from grading.programs.play import Play
from grading.system.errors import CourseError


def _answer(asked: dict[str, Any]) -> dict[str, object]:
    play = Play.standing_for(
        *(asked[key] for key in ("width", "height", "generations", "bits_per_cell"))
    )
    play = replace(play, **{key: asked[key] for key in ("seed", "block_size", "device_memory")})
    try:
        gpu = find_gpu(asked["gpu"])
        estimate = estimate_lesson(Path(asked["worker"]), required_toolkit().nvcc, play, gpu)
    except (CourseError, OSError) as error:
        return {"problem": str(error)}
    figures = {key: getattr(estimate, key) for key in ("whole", "kernels", "transfers", "bound")}
    return {"gpu": gpu.label, **figures}


with suppress(KeyboardInterrupt):  # `life` gets it too, and ends.
    print(json.dumps(_answer(json.loads(sys.argv[1]))))
