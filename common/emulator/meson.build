emulator_headers = include_directories('include', is_system: true)

rewriter_dep = declare_dependency(
  link_with: static_library(
    'rewriter',
    'rewriter/call_rules.cpp',
    'rewriter/declarations.cpp',
    'rewriter/rewrite.cpp',
    'rewriter/source_rules.cpp',
    'rewriter/tokens.cpp',
    include_directories: common_include,
    override_options: ['optimization=1'],
  ),
  include_directories: common_include,
)
cuda_rewrite = executable('cuda-rewrite', 'rewriter/main.cpp', dependencies: rewriter_dep)

emulator_library = shared_library(
  'cuda_emulator',
  'runtime/allocations.cpp',
  'runtime/api_copy.cpp',
  'runtime/api_device.cpp',
  'runtime/api_launch.cpp',
  'runtime/api_memory.cpp',
  'runtime/api_streams.cpp',
  'runtime/control.cpp',
  'runtime/counter.cpp',
  'runtime/grid.cpp',
  'runtime/hooks.cpp',
  'runtime/host_heap.cpp',
  'runtime/machine.cpp',
  'runtime/memory_rules.cpp',
  'runtime/monitor.cpp',
  'runtime/program.cpp',
  'runtime/race_report.cpp',
  'runtime/streams.cpp',
  'runtime/warp.cpp',
  include_directories: [common_include, emulator_headers],
  cpp_args: ['-DCUDA_EMULATOR_RUNTIME', '-fno-semantic-interposition'],
  dependencies: [boost_context_dep, zlib_dep],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
)
