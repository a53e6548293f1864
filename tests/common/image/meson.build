unit_tests += executable(
  'image-tests',
  'recorder_test.cpp',
  'render_test.cpp',
  cpp_args: '-DHAS_GIFLIB=@0@'.format(gif_dep.found()),
  dependencies: [life_dep, pictures_dep, scratch_dep],
  build_by_default: false,
  override_options: ['optimization=0'],
)
