"""Decides how much of this machine's CUDA can be used: a compiler and a GPU, one, or neither.

A fault of the machine must never look like a student's, so nvcc is tried before it is trusted.
"""

import json
import re
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from grading.system import paths
from grading.system.faults import fault_in_output
from grading.system.memo import fingerprint, memo_in
from grading.toolchain.gpu_driver import NO_DEVICE, Gpu, find_driver
from grading.toolchain.harness import Harness
from grading.toolchain.nvcc import OLDEST_CUDA, Nvcc, TooOldError, TrialError, glibc, settings

_EMULATED_CAPABILITY = 80  # The PTX executor's, so that nvcc accepts whatever can be graded.
_USUAL_NVCC = Path("/usr/local/cuda/bin/nvcc")
_FROM_CONDA = 'from conda-forge (see "CUDA without root" in docs/setup.md)'


@dataclass(frozen=True)
class CudaTools:
    """`nvcc` may be there without a `gpu`; `missing` says why a GPU run is not possible."""

    nvcc: Path | None = None
    gpu: Gpu | None = None
    missing: str = ""
    remedy: str = ""  # Empty on a machine that simply has no CUDA, where nothing is amiss.
    flags: tuple[str, ...] = ()  # The architecture and the host compiler.

    @property
    def why_no_gpu(self) -> str:
        """For a message that has no room for the remedy."""
        return f"{self.missing}; see ./course doctor" if self.remedy else self.missing


def dotted(version: tuple[int, int]) -> str:
    """As in 12.4."""
    return f"{version[0]}.{version[1]}"


def _without_nvcc() -> CudaTools:
    driver, remedy = find_driver(), ""
    if driver and driver.gpu:
        remedy = f"To use your GPU, install the CUDA Toolkit {dotted(driver.cuda_version)}."
        if _USUAL_NVCC.exists():
            remedy = f"The Toolkit is installed. Type: export PATH={_USUAL_NVCC.parent}:$PATH"
    return CudaTools(missing="nvcc is not on PATH", remedy=remedy)


def _too_old(path: Path, version: tuple[int, int]) -> CudaTools:
    remedy = (
        f"The course needs the CUDA Toolkit {OLDEST_CUDA} or newer. Ubuntu 22.04's package "
        f"nvidia-cuda-toolkit is older, so take the Toolkit from NVIDIA, or {_FROM_CONDA}."
    )
    if _USUAL_NVCC.exists() and _USUAL_NVCC.resolve() != path.resolve():
        remedy += f"\nThere is another Toolkit. To try it: export PATH={_USUAL_NVCC.parent}:$PATH"
    return CudaTools(missing=f"CUDA {dotted(version)} is too old", remedy=remedy)


def _clashing(functions: list[str]) -> CudaTools:
    # glibc 2.41 added sinpi and cospi, and 2.42 rsqrt.
    mended_in = "13.2" if any(name.startswith("rsqrt") for name in functions) else "13.0"
    if tuple(map(int, re.findall(r"\d+", glibc())[:2])) >= (2, 42):
        mended_in = "13.2"
    return CudaTools(
        missing="this CUDA Toolkit is older than the system's glibc allows",
        remedy=f"Both declare {functions[0]}, and not alike, so neither installing it again nor "
        f"another g++ will help. Install CUDA {mended_in} or newer. If your GPU or driver needs "
        f"CUDA 12, take it {_FROM_CONDA}: that one brings C library headers of its own.",
    )


def _broken(path: Path, error: TrialError) -> CudaTools:
    if fault := fault_in_output(str(error), paths.build_dir()):
        return CudaTools(missing=f"nvcc could not be tried: {fault}")
    if error.clashes_with_glibc:
        return _clashing(error.clashes_with_glibc)
    if error.unknown_architecture:
        return CudaTools(
            missing="nvcc does not know the architecture that -Dgpu_arch names",
            remedy="Let the course choose: meson configure build -Dgpu_arch=",
        )
    if error.newest_gcc is None:
        return CudaTools(
            missing="nvcc does not work",
            remedy=f"{shlex.quote(str(path))} fails on a program that is known to be right:\n"
            f"  {error}\nInstall the CUDA Toolkit again, or take it off PATH.",
        )
    return CudaTools(
        missing=f"nvcc refuses a g++ newer than {error.newest_gcc}",
        remedy="nvcc hands the host's part of a program to g++, and each Toolkit accepts only the "
        f"versions that it knows. Install g++-{error.newest_gcc} beside your g++, and the course "
        "will give nvcc that one. Or install a newer Toolkit.",
    )


def _with_gpu(nvcc: Nvcc) -> CudaTools:
    """What the versions alone allow."""
    driver, toolkit = find_driver(), f"CUDA {dotted(nvcc.version)}"
    missing, remedy = "", ""
    if driver is None:
        missing = "no NVIDIA driver is installed"
    elif driver.gpu is None:
        missing = f"the driver says: {driver.error_text} (error {driver.error})"
        if driver.error != NO_DEVICE:
            remedy = "Restart the machine if the driver has been updated, or else install it again."
    elif driver.gpu.capability < nvcc.capabilities[0]:
        has, needs = (dotted(divmod(n, 10)) for n in (driver.gpu.capability, nvcc.capabilities[0]))
        missing = f"the GPU is too old for {toolkit}"
        remedy = (
            f"Your {driver.gpu.name} has compute capability {has}, and this Toolkit builds only "
            f"for {needs} and up. CUDA 12 builds for 5.0 and up, and no older GPU can be used."
        )
    elif driver.cuda_version[0] < nvcc.version[0]:
        missing = f"the Toolkit, {toolkit}, is newer than the driver"
        remedy = (
            f"The driver is for CUDA {dotted(driver.cuda_version)}, and cannot run a program of a "
            "later major version. Update the driver"
        )
        can_go_back = driver.cuda_version[0] >= OLDEST_CUDA
        remedy += f", or install CUDA {driver.cuda_version[0]}." if can_go_back else "."
    else:
        return CudaTools(nvcc.path, driver.gpu)
    return CudaTools(nvcc.path, None, missing, remedy)


def _architecture(nvcc: Nvcc, gpu: Gpu | None) -> str:
    """A GPU newer than the Toolkit gets the newest code there is, which its driver translates."""
    wanted = gpu.capability if gpu else _EMULATED_CAPABILITY
    known = (capability for capability in nvcc.capabilities if capability <= wanted)
    return f"sm_{max(known, default=nvcc.capabilities[0])}"


def _tried(nvcc: Nvcc, compiler: str, gpu_arch: str, *, afresh: bool) -> CudaTools:
    tools = _with_gpu(nvcc)
    arch = [f"-arch={gpu_arch or _architecture(nvcc, tools.gpu)}"]
    programs = (nvcc.path, Path(compiler))
    inputs = fingerprint(nvcc, find_driver(), arch, settings(), files=programs)
    folder = paths.build_dir() / "nvcc"
    with memo_in(folder, inputs, afresh=afresh) as memo:
        if memo.recalled is not None:
            return replace(tools, flags=tuple(json.loads(memo.recalled)))
        flags = (*arch, *nvcc.host_flags_that_work(compiler, arch, folder))
        try:
            if tools.gpu:
                nvcc.run_trial(compiler, folder)
        except TrialError as error:
            remedy = f"It says:\n  {error}\nnvidia-smi shows whether the GPU is full or taken."
            return CudaTools(nvcc.path, None, "a test kernel did not run", remedy, flags)
        memo.keep(json.dumps(flags))  # Only success is kept, so a mended machine is noticed.
    return replace(tools, flags=flags)


def examine_cuda(
    compiler: str, *, use_nvcc: bool, gpu_arch: str, afresh: bool = False
) -> CudaTools:
    """Needs nothing built. With `afresh`, a trial that passed earlier is made again."""
    if not use_nvcc:
        return CudaTools(missing="the build was configured with -Dnvcc=false")
    location = shutil.which("nvcc")
    if location is None:
        return _without_nvcc()
    path = Path(location).absolute()
    try:
        return _tried(Nvcc.at(path), compiler, gpu_arch, afresh=afresh)
    except TrialError as error:
        return _broken(path, error)
    except TooOldError as error:
        return _too_old(path, error.version)


def find_cuda_tools(harness: Harness) -> CudaTools:
    """The nvcc on PATH if it works, and the GPU if that nvcc's programs run on it."""
    return examine_cuda(harness.compiler, use_nvcc=harness.use_nvcc, gpu_arch=harness.gpu_arch)


def may_have_gpu() -> bool:
    """Whether there is an nvcc and a GPU. This is quick, and tries neither."""
    return shutil.which("nvcc") is not None and getattr(find_driver(), "gpu", None) is not None
