unit_tests += executable(
  'patterns-tests',
  'read_test.cpp',
  'write_test.cpp',
  dependencies: [life_dep, patterns_dep, scratch_dep],
  build_by_default: false,
  override_options: ['optimization=0'],
)
