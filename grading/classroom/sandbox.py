"""Command prefixes that confine a compiler, or a student's program.

bubblewrap decides what a process can see. Limits on what it can use are the kernel's own, set by
prlimit inside the sandbox.
"""

import os
import platform
import re
import resource
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

from grading.toolchain import nvcc

# "other-user" is for a container, such as Gradescope's, where root cannot use bubblewrap.
Confinement: TypeAlias = Literal["bubblewrap", "other-user", "none"]

_SYSTEM = ("/usr", "/bin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH")
_SETTINGS = ("PATH", "COURSE_PREFIX", "COURSE_BUILD_DIR", "CUDA_VISIBLE_DEVICES", *nvcc.VARIABLES)
_FIRST_SPARE_USER = 1 << 30
# A container may know only 65536 users. Debian and systemd give these to nobody.
_SPARE_USERS_IN_A_CONTAINER = range(60578, 61184)


def _within_own(kind: int, wanted: int) -> int:
    """A login node or a container may allow less, and asking for more than that is an error."""
    allowed = resource.getrlimit(kind)[1]
    return wanted if allowed == resource.RLIM_INFINITY else min(wanted, allowed)


@dataclass(frozen=True)
class Limits:
    """Time and memory are for each process. `processes` counts threads too."""

    cpu_seconds: int
    memory: int | None
    processes: int
    file_size: int = 0  # With 0, the work folder is read-only as well.
    gpu: bool = False
    shared_memory: bool = False  # Whether /dev/shm is another name for the work folder.

    def prefix(self, *, own_user: bool) -> list[str]:
        """Processes are counted by user, so that limit needs a user that nobody else shares."""
        # The second between the two makes the signal say that it was the time.
        killed_at = _within_own(resource.RLIMIT_CPU, self.cpu_seconds + 1)
        limits = [f"--cpu={killed_at - 1}:{killed_at}"]
        limits += [] if self.gpu else [f"--fsize={self.file_size}"]
        limits += [f"--as={_within_own(resource.RLIMIT_AS, self.memory)}"] if self.memory else []
        limits += [f"--nproc={self.processes}"] if own_user else []
        return ["prlimit", "--core=0", *limits, "--"]


COMPILING = Limits(cpu_seconds=60, memory=2 << 30, processes=16, file_size=64 << 20)
# Longer than the checks wait for an answer, so that a hang gets the verdict of `./course check`.
RUNNING = Limits(cpu_seconds=120, memory=2 << 30, processes=16)
# MPI's launcher has threads of its own, and its ranks meet in files that they map. MPICH's
# are in /dev/shm, whatever TMPDIR says.
RUNNING_RANKS = replace(RUNNING, processes=64, file_size=256 << 20, shared_memory=True)
# CUDA reserves far more addresses than the machine has memory, and starts threads of its own.
TIMING = replace(RUNNING, cpu_seconds=300, memory=None, processes=64, gpu=True)


def clean_environment() -> dict[str, str]:
    """What finds the compiler, and none of the instructor's tokens or settings."""
    kept = {name: os.environ[name] for name in (*_SETTINGS, *_SEARCH_PATHS) if name in os.environ}
    return {**kept, "LC_ALL": "C.UTF-8"}


def _is_real_root() -> bool:
    """Root in a rootless container is an ordinary user to the kernel."""
    all_users = ["0", "0", "4294967295"]
    return os.geteuid() == 0 and Path("/proc/self/uid_map").read_text().split() == all_users


def _counts_processes_by_namespace() -> bool:
    """Before Linux 5.14, the instructor's other processes would count against the limit."""
    return tuple(map(int, re.findall(r"\d+", platform.release())[:2])) >= (5, 14)


def _as_user(user: int, work: Path, limits: Limits) -> list[str]:
    """Root becomes a user who owns nothing but, if it may write, the work folder."""
    for folder in (work, *filter(Path.is_dir, work.iterdir())):
        folder.chmod(0o755)
        if limits.file_size:
            os.chown(folder, user, user)
    identity = [f"--reuid={user}", f"--regid={user}", "--clear-groups"]
    become = ["setpriv", *identity, "--inh-caps=-all", "--no-new-privs", "--"]
    return [*become, *limits.prefix(own_user=True)]


def as_spare_user(work: Path, limits: Limits) -> list[str]:
    """For root, where there is no bubblewrap. The compiler and the program get a user each."""
    users = _SPARE_USERS_IN_A_CONTAINER
    user = users[(2 * os.getpid() + bool(limits.file_size)) % len(users)]
    # If the container runs out of memory, the kernel is to kill this and not the grader.
    return ["choom", "-n", "1000", "--", *_as_user(user, work, limits)]


def _toolchain() -> Iterator[Path]:
    """What the compilers need outside /usr: from a module system, or set up without root."""
    for tool in ("g++", "as", "nvcc", "mpicc"):
        if location := shutil.which(tool):
            yield from {Path(location).parent.parent, Path(location).resolve().parent.parent}
    for name in (*_SEARCH_PATHS, "COURSE_PREFIX"):
        yield from (Path(each) for each in os.environ.get(name, "").split(":") if each[:1] == "/")


def _bind(how: str, path: Path) -> list[str]:
    """Left to itself, bwrap makes the folders on the way for root's eyes only."""
    return ["--dir", str(path.parent), how, str(path), str(path)]


def _is_inside(path: Path, folders: Sequence[Path]) -> bool:
    return any(map(path.is_relative_to, folders))


@dataclass(frozen=True)
class Bubblewrap:
    """Shows the system, the compiler and `visible`, and covers `hidden` if it lies among them."""

    visible: Sequence[Path]
    hidden: Sequence[Path]

    def prefix(self, work: Path, limits: Limits) -> list[str]:
        """There is no network, and nothing but the work folder can ever be written."""
        command = ["bwrap", "--die-with-parent", "--new-session", "--setenv", "TMPDIR", str(work)]
        command += ["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts"]
        command += self._mounts(work, limits)
        if _is_real_root():
            # The limit on processes does not bind root, even in a user namespace.
            return [*command, "--", *_as_user(_FIRST_SPARE_USER + os.getpid(), work, limits)]
        inside = limits.prefix(own_user=_counts_processes_by_namespace())
        return [*command, "--unshare-user", "--cap-drop", "ALL", "--", *inside]

    def _mounts(self, work: Path, limits: Limits) -> list[str]:
        mounts = ["--proc", "/proc", "--dev", "/dev"]
        shown: list[Path] = []
        # A compiler in ~/bin or /bin must not bring all of home, or everything, along.
        too_wide = {Path.home(), *Path.home().parents, *work.parents}
        for path in (*map(Path, _SYSTEM), *sorted(set(_toolchain()) - too_wide)):
            if path.exists() and not _is_inside(path, shown):
                mounts += _bind("--ro-bind", path)
                shown.append(path)
        covered: list[Path] = []
        for path in sorted(self.hidden):
            if path.exists() and _is_inside(path, shown) and not _is_inside(path, covered):
                mounts += ["--tmpfs"] if path.is_dir() else ["--ro-bind", "/dev/null"]
                mounts.append(str(path))
                covered.append(path)
        for path in self.visible:
            mounts += _bind("--ro-bind", path)
        mounts += _bind("--bind" if limits.file_size else "--ro-bind", work)
        if limits.shared_memory:
            mounts += ["--bind", str(work), "/dev/shm"]
        if limits.gpu:
            mounts += _bind("--ro-bind", Path("/sys"))
            for device in (*Path("/dev").glob("nvidia*"), *Path("/dev").glob("dxg")):
                mounts += _bind("--dev-bind", device)
        # These are in memory, where files would escape the limit on it.
        for path in (*covered, Path("/dev"), Path("/")):
            mounts += ["--remount-ro", str(path)]
        return mounts
