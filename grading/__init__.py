"""Everything behind `./course`. It uses only Python's standard library."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# Scripts that were written against release 0.2.0 import these straight from `grading`.
_MOVED = {
    "life": "ceilings handover",
    "lessons": "backups edits manifest starter",
    "system": "cores errors files memo paths process progress_bar style",
    "toolchain": "compile_errors cuda_tools editor gpu_driver harness lesson_file nvcc recipe",
    "verdicts": "check checkout debrief report results saves",
}
_NEW_NAMES = {
    "comparison": "timings",
    **{name: f"{package}.{name}" for package, names in _MOVED.items() for name in names.split()},
}


class _EarlierNames:
    """Makes an earlier name stand for the very same module."""

    @staticmethod
    def _today(name: str) -> str | None:
        top, first, *rest = [*name.split("."), ""]
        if top != __name__ or first not in _NEW_NAMES:
            return None
        return ".".join(filter(None, [top, _NEW_NAMES[first], *rest]))

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if self._today(name) else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, stand_in: ModuleType) -> None:
        name = stand_in.__name__
        sys.modules[name] = importlib.import_module(self._today(name) or name)


sys.meta_path.insert(0, _EarlierNames())
