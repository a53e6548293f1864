# The time goes into the worker, so all of this should only build quickly.

# What any exercise needs: checks and their weights, causes, budgets and experiments.
checks_dep = declare_dependency(
  link_with: static_library(
    'checks',
    'budgets.cpp',
    'counts.cpp',
    'experiments.cpp',
    'findings.cpp',
    'mistake.cpp',
    'overlap.cpp',
    'runner.cpp',
    'source_lines.cpp',
    dependencies: [emulator_report_dep, files_dep, fmt_dep, gtest_dep, json_dep, worker_dep],
    override_options: ['optimization=0'],
  ),
  dependencies: [emulator_report_dep, fmt_dep, gtest_dep],
)

# The exercise of playing Life, and the main() of lesson-checks.
life_checks_dep = declare_dependency(
  link_with: static_library(
    'life_checks',
    'life/analysis.cpp',
    'life/assigned.cpp',
    'life/boards.cpp',
    'life/error_shape.cpp',
    'life/housekeeping.cpp',
    'life/large_boards.cpp',
    'life/main.cpp',
    'life/measurement.cpp',
    'life/more_evidence.cpp',
    'life/on_device.cpp',
    'life/paths.cpp',
    'life/traffic.cpp',
    'life/trial.cpp',
    'life/wrong_board.cpp',
    'life/wrong_method.cpp',
    dependencies: [checks_dep, image_dep, life_dep, worker_dep],
    override_options: ['optimization=0'],
  ),
  include_directories: 'as_released',
  dependencies: [checks_dep, image_dep, life_dep, worker_dep],
)
