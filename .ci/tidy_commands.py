"""Prints the arguments of each clang-tidy run over the code that Meson builds, a line each.

Usage: tidy_commands.py BUILD_FOLDER

Most of the linter's time goes on standard headers, so it reads each library as one file, as the
build does. The folder is a unity build that was configured without precompiled headers.
"""

import json
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from grading.toolchain import ptx

# These checks look at nothing that is included, so a file that might offend is also read alone.
_OF_MAIN_FILES = "misc-unused-*-decls,readability-redundant-preprocessor"
# The PTX executor defines what NVIDIA's headers declare, and names the parameters in its own way.
_NOT_NVIDIAS_NAMES = "--checks=-readability-inconsistent-declaration-parameter-name"
_MIGHT_OFFEND = re.compile(
    r"^\s*(using (?!namespace )[^=]*;|namespace \w+ =)|^#\s*if(.|\n)*^#\s*if", re.MULTILINE
)


def _runs(entry: dict[str, str], seen: set[Path]) -> Iterator[tuple[int, list[str]]]:
    """Each with the size of its code."""
    folder = Path(entry["directory"])
    file = folder / entry["file"]
    flags = [
        re.sub(r"^(-I|-isystem)(.+)", lambda found: f"{found[1]}{folder / found[2]}", flag)
        for flag in shlex.split(entry["command"].partition(" -MD ")[0])
    ]
    flags = flags[next(at for at, flag in enumerate(flags) if flag.startswith("-")) :]
    flags = [flag for flag in flags if not flag.startswith("-fvect-cost-model")]  # g++'s alone.
    included = re.findall(r"^#include<(.*\.cpp)>$", file.read_text(), re.MULTILINE)
    sources = [Path(name).resolve() for name in included or [file]]
    if seen.issuperset(sources):
        return
    seen.update(sources)
    if not included:
        yield file.stat().st_size, [str(file), "--", *flags]
        return
    # The static analyser looks into included sources only from a file with this in its name.
    whole = file.with_name(f"UnifiedSource-{file.name}")
    whole.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sources))
    options = [_NOT_NVIDIAS_NAMES] if "-DCUDA_EMULATOR_TOOLKIT" in flags else []
    yield sum(source.stat().st_size for source in sources), [*options, str(whole), "--", *flags]
    for source in sources:
        if _MIGHT_OFFEND.search(source.read_text()):
            yield 0, [f"--checks=-*,{_OF_MAIN_FILES}", str(source), "--", *flags]


def main(build: Path) -> None:
    """The largest come first, so that no core is left with a long run at the end."""
    ptx.copy_api_headers(ptx.find_toolkit() or sys.exit("the linter needs nvcc's headers"))
    seen: set[Path] = set()
    entries = json.loads((build / "compile_commands.json").read_bytes())
    runs = [run for entry in entries for run in _runs(entry, seen)]
    for _, arguments in sorted(runs, reverse=True):
        print(shlex.join(arguments))
    (build / "linted.txt").write_text("".join(f"{source}\n" for source in sorted(seen)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
