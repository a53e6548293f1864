unit_tests += executable(
  'life-tests',
  'board_test.cpp',
  'engines_test.cpp',
  dependencies: [life_dep, gtest_dep, gtest_main_dep],
  build_by_default: false,
  override_options: ['optimization=0'],
)
