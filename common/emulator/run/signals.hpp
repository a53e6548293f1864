// What the two kinds of run do about signals.
#pragma once

#include <csignal>

namespace cuda_emulator {

inline void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | flags;
  sigaction(signal, &action, nullptr);
}

// For loops that take no steps, where an executor has such.
void watch_for_idle_loops();

}  // namespace cuda_emulator
