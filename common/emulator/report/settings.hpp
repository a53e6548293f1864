// The environment variables that steer the reporter in a program that runs by itself.
#pragma once

namespace cuda_emulator::report {

constexpr const char* json_variable = "CUDA_EMULATOR_JSON";
constexpr const char* error_status_variable = "CUDA_EMULATOR_ERROR_STATUS";

}  // namespace cuda_emulator::report
