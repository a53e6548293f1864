"""Names what a program needs and the PTX executor lacks, from what a failed build said."""

import re
from fnmatch import fnmatchcase

LAUNCH_IN_KERNEL = "requires separate compilation mode"  # What nvcc says of one without -rdc.
_MISSING = re.compile(r"undefined reference to `(\w+)|fatal error: (\S+): No such file")
# The first that fits a function's or a header's name. Any other name is the program's own fault.
_KINDS = {
    "cuBLAS": "cublas*",
    "cuFFT": "cufft*",
    "cuRAND": "curand*",
    "cuSPARSE": "cusparse*",
    "cuSOLVER": "cusolver*",
    "cuDNN": "cudnn*",
    "NCCL": "nccl*",
    "NPP": "npp*",
    "NVRTC": "nvrtc* nvJitLink*",
    "graphics": "cudaGraphics* cudaGL* cuda_gl_* GL/* GLFW/* EGL/* vulkan/* gl[A-Z]* glut[A-Z]*",
    "the driver API": "cu[A-Z]* cudaGetDriverEntryPoint*",
    "per-thread default streams": "*cuda*_ptds *cuda*_ptsz",
    "mipmaps": "cuda*Mipmapped*",
    "sharing between processes": "cudaIpc* cuda*External*",
    "this part of CUDA's runtime": "cuda[A-Z]* __cuda*",
}


def lacking_in(output: str) -> str | None:
    """As in "cuBLAS (cublasSgemm)"."""
    if LAUNCH_IN_KERNEL in output:
        return "a launch inside a kernel"
    names = [function or header for function, header in _MISSING.findall(output)]
    for kind, patterns in _KINDS.items():
        for name in names:
            if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
                return f"{kind} ({name})"
    return None
