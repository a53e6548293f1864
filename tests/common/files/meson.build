unit_tests += executable(
  'files-tests',
  'atomic_file_test.cpp',
  dependencies: [files_dep, board_dep, scratch_dep],
  build_by_default: false,
  override_options: ['optimization=0'],
)
