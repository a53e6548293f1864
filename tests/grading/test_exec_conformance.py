"""Programs that nvcc compiled print on the emulator what they printed on a GPU."""

import os

from answers import for_each
from conformance import NEED_NVCC, PROGRAMS
from exec_support import ExecTest

# The others make mistakes on purpose, to show the error codes.
RIGHT = {"calls", "cooperative_groups", "graphs", "libraries", "matrices", "synchronisation"}
RIGHT |= {"approximations", "nested_work", "opcodes", "textures", "thrust_vectors"}
ON_ALL_CORES = {"libraries", "nested_work", "synchronisation"}


@for_each([*PROGRAMS, *NEED_NVCC], lambda source: source.stem)
class OnPtx(ExecTest):
    def check(self, source):
        recorded = source.with_suffix(".txt").read_text()
        run = self.exec(source, env={**os.environ, "CUDA_EMULATOR_ERROR_STATUS": "0"}, status=0)
        self.assertEqual(run.stdout.splitlines(), recorded.splitlines(), run.stderr)
        self.assertNotRegex(run.stderr, r":\d+: warning")
        if source.stem in RIGHT:
            self.assertEqual(run.errors, [], run.stderr)
        if source.stem in ON_ALL_CORES:
            self.assertEqual(self.exec(source, "--unchecked", status=0).stdout, recorded)
