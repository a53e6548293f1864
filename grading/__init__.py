"""The `./course` command: it sets up, builds, runs the checks and presents their results."""
