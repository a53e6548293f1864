#pragma once

namespace life::app {

// From now on Ctrl-C, a kill or a closed terminal removes any half-written file before the program
// dies, however busy its threads are.
void clean_up_on_interrupt();

// Does not return if such a signal has come. Ctrl-C also kills a lesson's process, and that must
// not be reported as the lesson's fault.
void yield_to_interrupt();

}  // namespace life::app
