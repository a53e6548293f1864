// Demands on the work that a program gives the GPU, whatever it computes. Each throws a Mistake.
#pragma once

#include <vector>

#include "emulator/trace.hpp"

namespace life::checks {

using cuda_emulator::Operation;
using cuda_emulator::OperationKind;

// The kernel that touches global memory most; null if there is none.
const Operation* busiest_kernel(const std::vector<Operation>& operations);

// `items` is what the advice calls the parts of the work.
void shares_work_among_threads(const std::vector<Operation>& operations, const char* items);
// A quarter of the uploads, the kernels and the downloads is free to run beside each of the others.
void overlaps_copies_and_kernels(const std::vector<Operation>& operations);
// This one only adds a note.
void note_small_blocks(const Operation& kernel);

}  // namespace life::checks
