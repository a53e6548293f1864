unit_tests += executable(
  'emulator-tests',
  'diagnosis_test.cpp',
  'rewriter_test.cpp',
  include_directories: emulator_headers,
  link_with: [emulator_hooks, emulator_library],
  dependencies: [rewriter_dep, gtest_dep, gtest_main_dep],
  build_by_default: false,
  override_options: ['optimization=0'],
)

# This one makes runs of its own, so it needs the parts that the library keeps to itself.
unit_tests += executable(
  'observer-tests',
  'observer_test.cpp',
  objects: emulator_library.extract_all_objects(recursive: false),
  include_directories: [common_include, emulator_headers],
  link_with: emulator_seldom_run,
  dependencies: [boost_context_dep, fmt_dep, gtest_dep, gtest_main_dep, zlib_dep],
  build_by_default: false,
  override_options: ['optimization=0'],
)
