"""For `life bench`: reads its JSON, and prints the tables in the format that is named."""

import sys

from grading.timings.bench_page import bench_page
from grading.timings.layout import LAYOUTS
from grading.timings.saved import runs_in

sys.stdout.write(bench_page(runs_in(sys.stdin.buffer.read(), "bench"), LAYOUTS[sys.argv[1]]))
