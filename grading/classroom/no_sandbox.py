"""What to tell an instructor on whose machine there is no sandbox."""

import shutil
from contextlib import suppress
from pathlib import Path

from grading.system.errors import CourseError

APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
# What bwrap says when it is given a user namespace, but none of the rights in it.
_APPARMOR_SYMPTOMS = ("setting up uid map: Permission denied", "Failed RTM_NEWADDR")
_LAST_RESORT = (
    "To run the submissions with no sandbox, and with access to all that you can read and write, "
    "add --no-sandbox"
)


def _is_apparmor(reason: str) -> bool:
    with suppress(OSError):
        return APPARMOR_SWITCH.read_text().strip() == "1" and "bwrap:" in reason
    return any(symptom in reason for symptom in _APPARMOR_SYMPTOMS)


def _apparmor_remedy() -> str:
    program = Path(shutil.which("bwrap") or "/usr/bin/bwrap").resolve()
    return (
        "AppArmor lets only the programs that it knows make user namespaces, as on Ubuntu 24.04.\n"
        "To keep the sandbox, add bubblewrap to them, or ask your administrator to:\n\n"
        "sudo tee /etc/apparmor.d/cuda-life-bwrap <<'END'\n"
        "abi <abi/4.0>,\n"
        f'profile cuda-life-bwrap "{program}" flags=(unconfined) {{\n'
        "  userns,\n"
        "}\n"
        "END\n"
        "sudo apparmor_parser --replace /etc/apparmor.d/cuda-life-bwrap\n"
    )


def no_sandbox(reason: str) -> CourseError:
    """The error for a machine on which bubblewrap is absent, or is not allowed."""
    problem = f"no sandbox can be had on this machine ({reason})."
    if _is_apparmor(reason):
        return CourseError(f"{problem}\n{_apparmor_remedy()}\n{_LAST_RESORT}")
    return CourseError(f"{problem} {_LAST_RESORT}")
