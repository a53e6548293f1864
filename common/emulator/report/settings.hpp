// The environment variables that steer the reporter in a program that runs by itself.
#pragma once

namespace cuda_emulator::report {

constexpr const char* json_variable = "CUDA_EMULATOR_JSON";
constexpr const char* error_status_variable = "CUDA_EMULATOR_ERROR_STATUS";
constexpr const char* max_steps_variable = "CUDA_EMULATOR_MAX_STEPS";
// If it is set, the findings and all the GPU's work go to standard error at the end, as JSON.
constexpr const char* trace_variable = "CUDA_EMULATOR_TRACE";
// The experiments of the same names in Options.
constexpr const char* nan_new_memory_variable = "CUDA_EMULATOR_NAN_NEW_MEMORY";
constexpr const char* kernels_to_run_variable = "CUDA_EMULATOR_KERNELS_TO_RUN";
constexpr const char* failing_allocation_variable = "CUDA_EMULATOR_FAILING_ALLOCATION";
constexpr const char* failing_launch_variable = "CUDA_EMULATOR_FAILING_LAUNCH";
// If it is set, a kernel's notes are shown as soon as they are found, as errors are.
constexpr const char* debugger_variable = "CUDA_EMULATOR_DEBUGGED";
// Set by the process itself, once it is one of several ranks.
constexpr const char* rank_variable = "CUDA_EMULATOR_RANK";
// The folder of NVIDIA's headers, whose lines are not the author's.
constexpr const char* toolkit_variable = "CUDA_EMULATOR_TOOLKIT";

}  // namespace cuda_emulator::report
