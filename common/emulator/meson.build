emulator_headers = include_directories('include', is_system: true)

# Only code that runs for every access is optimised. The rest should build quickly.
unoptimised = ['optimization=0']

# ---- What a program is linked with ----

# The runtime and the observers are built once for each executor.
seldom_run_sources = files(
  'analysis/bounds.cpp',
  'analysis/wording.cpp',
  'run/control.cpp',
  'run/messages.cpp',
  'runtime/api_copy.cpp',
  'runtime/api_device.cpp',
  'runtime/api_errors.cpp',
  'runtime/api_launch.cpp',
  'runtime/api_memory.cpp',
  'runtime/api_streams.cpp',
  'runtime/describe.cpp',
  'runtime/findings.cpp',
  'runtime/program.cpp',
  'runtime/runtime.cpp',
  'runtime/streams.cpp',
)
often_run_sources = files(
  'analysis/counts.cpp',
  'analysis/ordering.cpp',
  'analysis/races.cpp',
  'runtime/allocations.cpp',
  'runtime/memory.cpp',
)
exports = {
  'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'run/exports.map',
  'link_depends': files('run/exports.map'),
}

library_settings = {
  'include_directories': [common_include, emulator_headers],
  'cpp_args': ['-DCUDA_EMULATOR_RUNTIME', '-fno-semantic-interposition'],
  'dependencies': [boost_context_dep, fmt_dep, zlib_dep],
}
emulator_seldom_run = static_library(
  'seldom_run',
  seldom_run_sources,
  'source/faults.cpp',
  'source/host_heap.cpp',
  'source/launches.cpp',
  kwargs: library_settings,
  pic: true,
  override_options: unoptimised,
)
emulator_library = shared_library(
  'cuda_emulator',
  often_run_sources,
  'run/source_run.cpp',
  'source/running_code.cpp',
  'source/source_executor.cpp',
  'source/warp.cpp',
  link_whole: emulator_seldom_run,
  kwargs: library_settings + exports,
)

emulator_hooks = static_library(
  'cuda_hooks',
  'source/hooks.cpp',
  include_directories: common_include,
  cpp_args: ['-fno-plt', '-g0'],
  pic: true,
)

# ---- Findings, for whoever reads them ----

emulator_report_dep = declare_dependency(
  link_with: static_library(
    'report',
    'report/layout.cpp',
    'report/source_lines.cpp',
    include_directories: common_include,
    dependencies: [dw_dep, fmt_dep],
    pic: true,
    override_options: unoptimised,
  ),
  include_directories: common_include,
)

reporter_settings = {
  'link_whole': static_library(
    'reporter',
    'report/reporter.cpp',
    dependencies: [emulator_report_dep, fmt_dep, json_dep],
    pic: true,
    override_options: unoptimised,
    build_by_default: false,
  ),
  'dependencies': [emulator_report_dep, dw_dep, fmt_dep],
  'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'driver/program.map',
  'link_depends': files('driver/program.map'),
  'build_by_default': false,
}
emulator_reporter = shared_library('cuda_reporter', link_with: emulator_library, kwargs: reporter_settings)

# ---- The driver, which finds the libraries above beside itself ----

rewriter_dep = declare_dependency(
  link_with: static_library(
    'rewriter',
    'source/rewriter/call_rules.cpp',
    'source/rewriter/declarations.cpp',
    'source/rewriter/hidden_copies.cpp',
    'source/rewriter/rewrite.cpp',
    'source/rewriter/source_rules.cpp',
    'source/rewriter/tokens.cpp',
    include_directories: common_include,
    dependencies: fmt_dep,
    override_options: unoptimised,
  ),
  include_directories: common_include,
)

emulator_driver = executable(
  'cuda-emulate',
  'driver/build.cpp',
  'driver/main.cpp',
  'driver/preamble_cache.cpp',
  'driver/preprocessed.cpp',
  'driver/system.cpp',
  cpp_args: '-DCUDA_EMULATOR_SOURCES="@0@"'.format(meson.current_source_dir()),
  include_directories: common_include,
  dependencies: [fmt_dep, rewriter_dep],
  override_options: unoptimised,
)

alias_target('emulator', emulator_driver, emulator_hooks, emulator_library, emulator_reporter)

subdir('ptx')
subdir('profile')
if has_mpi
  subdir('mpi')
endif
