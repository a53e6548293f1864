"""Finds an MPI, and starts programs under it."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from grading.setup import ensure_built, ensure_optional
from grading.setup.requirements import OPTIONAL, mpi_flags
from grading.system import paths
from grading.system.process import host_compiler

COMMAND = "./course setup --with mpi"
WATCHER = "common/emulator/mpi/libcuda_mpi.so"
MOST_RANKS = 64
MACROS = ("OMPI_SKIP_MPICXX", "MPICH_SKIP_MPICXX")

# Open MPI, unlike MPICH, refuses more ranks than cores, and root, who is usual in a container.
PERMISSIONS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}
# On the emulator all ranks are on this machine, so no time need go into looking for a network.
ON_ONE_MACHINE = {
    **PERMISSIONS,
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_ras": "^slurm",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_osc": "sm",
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct,usnic",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_orte_execute_quiet": "1",
    "HWLOC_COMPONENTS": "-gl,-opencl,-pci,-linux",
    "HYDRA_BOOTSTRAP": "fork",
    "HYDRA_RMK": "user",
}


@dataclass(frozen=True)
class Mpi:
    """Open MPI, MPICH, or one that is derived from either."""

    include_folders: tuple[Path, ...]
    libraries: tuple[Path, ...]

    @property
    def preprocessor_flags(self) -> list[str]:
        """For any compiler."""
        return [*(f"-I{one}" for one in self.include_folders), *(f"-D{one}" for one in MACROS)]

    def watched_libraries(self) -> list[Path]:
        """With the emulator's own in front, which this builds."""
        ensure_optional("mpi")
        ensure_built(WATCHER)
        return [paths.build_dir() / WATCHER, *self.libraries]


def _library(name: str, folders: list[str]) -> Path:
    asked = [host_compiler(), *(f"-B{one}" for one in folders), f"-print-file-name=lib{name}.so"]
    return Path(os.path.normpath(os.fsdecode(subprocess.check_output(asked)).strip()))


def find_mpi() -> Mpi | None:
    """The one whose mpicc is on PATH."""
    if not OPTIONAL["mpi"].is_usable():
        return None
    flags = mpi_flags()
    headers, folders, names = ([one[2:] for one in flags if one[1] == kind] for kind in "ILl")
    libraries = [_library(name, folders) for name in names if name.startswith("mpi")]
    return Mpi(tuple(map(Path, headers)), tuple(libraries))


def launcher(ranks: int) -> list[str]:
    """The words before a program's."""
    return [shutil.which("mpirun") or "mpiexec", "-n", str(ranks)]


def is_one_of_several_ranks() -> bool:
    """Whether mpirun or srun has started this process."""
    return any(name in os.environ for name in ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"))


def includes_mpi(source: bytes) -> bool:
    """Whether the file itself has the line."""
    return re.search(rb'(?m)^(?:\xef\xbb\xbf)?\s*#\s*include\s*[<"]mpi\.h[>"]', source) is not None
