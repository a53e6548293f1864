# The host of a program that is profiled. It is the reporter and more, and is built only on request.
shared_library(
  'cuda_profiler',
  'recording.cpp',
  link_with: ptx_emulator_library,
  link_whole: [
    reporter_settings['link_whole'],
    static_library(
      'counting',
      'pattern.cpp',
      'portrait.cpp',
      'profiler.cpp',
      'sampling.cpp',
      'traffic.cpp',
      kwargs: ptx_settings,
      cpp_args: ptx_args,
      pic: true,
    ),
  ],
  dependencies: [reporter_settings['dependencies'], json_dep],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  cpp_args: ptx_args,
  override_options: unoptimised,
  build_by_default: false,
)
