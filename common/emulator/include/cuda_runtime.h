// Stands in for the CUDA Toolkit's header of the same name. Like nvcc, the emulator's build
// includes it ahead of every .cu file.
#pragma once

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// These stand for themselves, so that they pass the preprocessor and reach the rewriter.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__

#define __forceinline__ inline
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))

#include "emulated/device_atomics.h"
#include "emulated/device_intrinsics.h"
#include "emulated/device_threads.h"
#include "emulated/rewritten.h"
#include "emulated/runtime_api.h"
#include "emulated/runtime_overloads.h"
