// CUDA's types and calls. The runtime is built once for each executor, against the same headers as
// the programs that it serves: our own, or those of the Toolkit whose nvcc compiles them.
#pragma once

#ifdef CUDA_EMULATOR_TOOLKIT
#include <cuda_runtime_api.h>
#else
#include "emulated/runtime_api.h"
#endif
