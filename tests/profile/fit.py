"""Fits the estimate's constants to the times in fitted_*.json, and rewrites constants.json.

PYTHONPATH=.:tests/grading python3 tests/profile/fit.py
"""

import json
import math

from profile_support import FITTED, cases_of

from grading.profile.estimate import CONSTANTS, estimate, fitted_constants
from grading.profile.gpus import DEFAULT, find_gpu

GPU = find_gpu(DEFAULT)


def loss(cases, constants):
    """Of the logarithms, and nearly linear, so that a few kernels cannot sway the rest."""
    errors = (math.log(estimate(case.kernel.demand, GPU, constants).us / case.us) for case in cases)
    return sum(math.hypot(error, 0.05) for error in errors)


def fit(cases, constants):
    """Tries each constant a little larger and smaller, in ever finer steps."""
    best = loss(cases, constants)
    for step in (1.3, 1.1, 1.03, 1.01):
        before = math.inf
        while best < before - 1e-3:
            before = best
            for name in constants:
                for factor in (step, 1 / step):
                    tried = {**constants, name: constants[name] * factor}
                    if (error := loss(cases, tried)) < best:
                        best, constants = error, tried
    return {name: float(f"{value:.3g}") for name, value in constants.items()}


if __name__ == "__main__":
    fitted = fit([case for name in FITTED for case in cases_of(name, "large")], fitted_constants())
    CONSTANTS.write_text(json.dumps(fitted, indent=2) + "\n")
    print(CONSTANTS.read_text())
