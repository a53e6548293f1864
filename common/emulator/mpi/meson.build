# Linked in front of MPI. It works with either executor, which the program brings along.
emulator_mpi = shared_library(
  'cuda_mpi',
  'collectives.cpp',
  'deadlock.cpp',
  'point_to_point.cpp',
  'traffic.cpp',
  include_directories: common_include,
  dependencies: [fmt_dep, mpi_dep],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  override_options: unoptimised + ['b_lundef=false'],
  build_by_default: false,
)
