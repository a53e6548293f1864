"""Files, processes, signals and the terminal. Nothing here knows what a lesson is."""
