# Adding a lesson takes no edit here: its name comes from a manifest, and its checks from the file
# of that name. Only those on a board have checks in C++.
list_lessons = 'import json, sys; print(*(l["name"] + ":" + l.get("kind", "life") for l in json.loads(open(sys.argv[1], "rb").read())["lessons"]))'
test_flags = {}
check_sources = []
foreach manifest : ['../../lessons/course.json', '../../lessons/extras.json']
  if not import('fs').exists(manifest)
    continue
  endif
  # Meson configures again whenever a file that run_command was given changes.
  foreach entry : run_command(python, '-c', list_lessons, files(manifest), check: true).stdout().split()
    name = entry.split(':')[0]
    if name not in test_flags
      # An extra fails only once it has been begun.
      test_flags += {name: manifest.endswith('extras.json') ? ['--skip-unbegun'] : []}
      check_sources += entry.endswith(':life') ? [name + '.cpp'] : []
      hidden = '../hidden' / name + '.cpp'  # An instructor's own, which no handout has.
      check_sources += import('fs').exists(hidden) ? [hidden] : []
    endif
  endforeach
endforeach

lesson_checks = executable(
  'lesson-checks',
  check_sources,
  dependencies: life_checks_dep,
  cpp_pch: 'pch/precompiled.hpp',
  # The time goes into the worker, so this should build quickly. Lessons may use the same names.
  override_options: ['optimization=0', 'unity=off'],
)

# Workers are built by grading/toolchain/recipe.py and never by Meson, so that a lesson which does not compile
# fails alone. These are the parts that it needs.
harness = {
  'rewriter': emulator_driver,
  'emulator': emulator_library,
  'worker_library': emulated_worker_library,
  'checker': lesson_checks,
  'server': server_library,
  'protocol': protocol_library,
  'board': board_library,
}
harness_targets = [emulator_hooks, emulator_reporter]
foreach name, target : harness
  harness_targets += target
endforeach
alias_target('harness', harness_targets)

# `meson dist` tests the archive that it has made. Starters must fail, so there the solutions are graded.
is_dist_check = meson.project_build_root().endswith('meson-private/dist-build')

foreach name, flags : test_flags
  test(
    name,
    find_program('../../course'),
    args: ['check', name, '--no-estimate'] + (is_dist_check ? ['--solution'] : flags),
    depends: harness_targets,
    env: {'COURSE_BUILD_DIR': meson.project_build_root()},
    workdir: meson.project_source_root(),
    timeout: 0,  # The grader has its own limits, and says which was reached.
    verbose: true,
  )
endforeach

benchmark(
  'timing-table',
  find_program('../../course'),
  args: ['bench'],
  depends: harness_targets,
  env: {'COURSE_BUILD_DIR': meson.project_build_root()},
  workdir: meson.project_source_root(),
  timeout: 0,
  verbose: true,
)
