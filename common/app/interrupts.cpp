#include "app/interrupts.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "files/atomic_file.hpp"

namespace life::app {
namespace {

// A handler may do almost nothing, so it only wakes a thread that may.
std::atomic<int> received_signal = 0;
sem_t signal_arrived;

void note_signal(int signal) {
  received_signal = signal;
  sem_post(&signal_arrived);
}

void clean_up_and_die() {
  while (received_signal == 0) sem_wait(&signal_arrived);
  files::abandon_drafts();
  // Dying of the signal itself tells a calling script that the user wants it to stop too.
  std::signal(received_signal, SIG_DFL);
  std::raise(received_signal);
}

}  // namespace

void clean_up_on_interrupt() {
  sem_init(&signal_arrived, 0, 0);
  std::thread(clean_up_and_die).detach();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(signal, note_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A file-size quota, or a reader that has gone, then fails the write like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

void yield_to_interrupt() {
  while (received_signal != 0) pause();
}

}  // namespace life::app
