unit_tests += executable(
  'emulator-tests',
  'diagnosis_test.cpp',
  'rewriter_test.cpp',
  include_directories: emulator_headers,
  link_with: emulator_library,
  dependencies: [rewriter_dep, gtest_dep, gtest_main_dep],
  build_by_default: false,
  override_options: ['optimization=0'],
)
