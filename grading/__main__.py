"""Entry point of `./course`."""

import sys

from grading.cli import main

sys.exit(main(sys.argv[1:]))
