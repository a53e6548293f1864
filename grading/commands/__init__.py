"""One module for each `./course` command. Each has `register(commands)`."""
