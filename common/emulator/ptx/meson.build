# The runtime for programs that nvcc compiled. It is built only on request, against the headers of
# that nvcc's Toolkit: whoever asks first copies cuda_runtime_api.h, and all that it includes, to
# <build>/toolkit/include.
toolkit = meson.project_build_root() / 'toolkit'

ptx_args = [
  '-DCUDA_EMULATOR_TOOLKIT',
  '-isystem' + toolkit / 'include',
  '-fno-semantic-interposition',
  '-fno-strict-aliasing',  # A register is read as whatever type an instruction names.
  '-ffp-contract=off',
  '-fno-math-errno',
  '-fno-trapping-math',
  '-ftls-model=initial-exec',
]
ptx_settings = {
  'include_directories': common_include,
  'dependencies': [fmt_dep, threads_dep, zlib_dep],
  'build_by_default': false,
}

# With these, one instruction of a warp is four of the host's.
has_wide_vectors = not meson.is_cross_build() and host_machine.cpu_family() == 'x86_64' and run_command(
  'sh', '-c', 'for flag in avx2 bmi2 fma movbe; do grep -qw $flag /proc/cpuinfo || exit; done', check: false,
).returncode() == 0
vector_args = ['-ftree-vectorize', '-fvect-cost-model=cheap'] + (has_wide_vectors ? ['-march=x86-64-v3'] : [])

ptx_parts = [
  static_library(
    'ptx_instructions',
    'instructions/access.cpp',
    'instructions/atomics.cpp',
    'instructions/calls.cpp',
    'instructions/collectives.cpp',
    'instructions/comparisons.cpp',
    'instructions/conversions.cpp',
    'instructions/device_runtime.cpp',
    'instructions/integer.cpp',
    'instructions/logic.cpp',
    'instructions/matrices.cpp',
    'instructions/memory.cpp',
    'instructions/packed.cpp',
    'instructions/real.cpp',
    'instructions/reals.cpp',
    'instructions/services.cpp',
    'instructions/textures.cpp',
    kwargs: ptx_settings,
    cpp_args: ptx_args + vector_args,
    pic: true,
  ),
  static_library(
    'ptx_machine',
    often_run_sources,
    '../run/ptx_run.cpp',
    'api/host_accesses.cpp',
    'instruction.cpp',
    'parser.cpp',
    'ptx_executor.cpp',
    'resident_block.cpp',
    'special_registers.cpp',
    'warp.cpp',
    kwargs: ptx_settings,
    cpp_args: ptx_args + vector_args,
    pic: true,
  ),
  static_library(
    'ptx_seldom_run',
    'api/arrays.cpp',
    'api/capture.cpp',
    'api/conditions.cpp',
    'api/devices.cpp',
    'api/graphs.cpp',
    'api/host_heap.cpp',
    'api/launches.cpp',
    'api/pools.cpp',
    'fat_binary.cpp',
    'flow.cpp',
    'graphs.cpp',
    'image.cpp',
    'names.cpp',
    'translator.cpp',
    kwargs: ptx_settings,
    cpp_args: ptx_args,
    pic: true,
    override_options: unoptimised,
  ),
]

ptx_emulator_library = shared_library(
  'cuda_ptx_emulator',
  seldom_run_sources,
  link_whole: ptx_parts,
  kwargs: ptx_settings + exports,
  cpp_args: ptx_args,
  override_options: unoptimised,
)

shared_library('cuda_ptx_reporter', link_with: ptx_emulator_library, kwargs: reporter_settings)
static_library('linked_files', 'linked_files.cpp', pic: true, build_by_default: false)
