"""Asks NVIDIA's driver about itself and its first GPU, which needs no Toolkit."""

import ctypes
import functools
from dataclasses import dataclass

NO_DEVICE = 100
_CAPABILITY_MAJOR = 75
_CAPABILITY_MINOR = 76


@dataclass(frozen=True)
class Gpu:
    """`capability` is 86 for compute capability 8.6."""

    name: str
    capability: int


@dataclass(frozen=True)
class Driver:
    """It offers a `gpu`, or else says why not."""

    cuda_version: tuple[int, int]  # The newest that it supports.
    gpu: Gpu | None = None
    error: int = 0
    error_text: str = ""


@functools.cache
def find_driver() -> Driver | None:
    """None if there is no driver."""
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    version, device, major, minor = (ctypes.c_int() for _ in range(4))
    name = ctypes.create_string_buffer(256)
    library.cuDriverGetVersion(ctypes.byref(version))
    cuda_version = (version.value // 1000, version.value % 1000 // 10)
    error = (
        library.cuInit(0)
        or library.cuDeviceGet(ctypes.byref(device), 0)
        or library.cuDeviceGetName(name, len(name), device)
        or library.cuDeviceGetAttribute(ctypes.byref(major), _CAPABILITY_MAJOR, device)
        or library.cuDeviceGetAttribute(ctypes.byref(minor), _CAPABILITY_MINOR, device)
    )
    if error:
        text = ctypes.c_char_p()
        library.cuGetErrorString(error, ctypes.byref(text))
        return Driver(cuda_version, None, error, (text.value or b"unknown").decode())
    return Driver(cuda_version, Gpu(name.value.decode(), 10 * major.value + minor.value))
