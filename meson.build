project(
  'cuda-life',
  'cpp',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>=1.0.1',
  default_options: [
    'cpp_std=c++20',
    'optimization=2',
    'debug=false',
    'b_ndebug=true',
    'warning_level=3',
    # Most of a file's compile time goes on standard headers, so each library is compiled as one.
    'unity=on',
    'unity_size=20',
  ],
)

cpp = meson.get_compiler('cpp')
python = find_program('python3')

boost_context_dep = cpp.find_library('boost_context', has_headers: 'boost/context/fiber.hpp')
cli11_dep = dependency('CLI11', include_type: 'system')
dw_dep = [cpp.find_library('dw', has_headers: 'elfutils/libdw.h'), cpp.find_library('elf'), cpp.find_library('z')]
fmt_dep = cpp.find_library('fmt', has_headers: 'fmt/core.h')
gtest_dep = dependency('gtest', include_type: 'system')
json_dep = dependency('nlohmann_json', include_type: 'system')
threads_dep = dependency('threads')
zlib_dep = dependency('zlib', include_type: 'system')

# Every MPI's mpicc tells its flags. An older Meson's dependency('mpi') does not find MPICH.
mpicc = find_program('mpicc', required: false)
mpi_compile_args = ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX']
mpi_link_args = []
foreach word : mpicc.found() ? run_command(mpicc, '-show', check: false).stdout().split() : []
  if word.startswith('-I')
    mpi_compile_args += '-isystem' + word.substring(2)
  elif word.startswith('-L')
    mpi_link_args += [word, '-Wl,-rpath,' + word.substring(2)]
  elif word.startswith('-l')
    mpi_link_args += word
  endif
endforeach
mpi_dep = declare_dependency(compile_args: mpi_compile_args, link_args: mpi_link_args)
has_mpi = mpicc.found() and cpp.has_function('MPI_Init', prefix: '#include <mpi.h>', dependencies: mpi_dep)

subdir('common')
subdir('tests')

# Tells grading/toolchain/recipe.py where the parts are that it builds a lesson's file with.
harness_paths = configuration_data({
  'compiler': find_program('g++').full_path(),
  'use_nvcc': get_option('nvcc').to_string(),
  'gpu_arch': get_option('gpu_arch'),
})
foreach name, target : harness
  harness_paths.set(name, target.full_path().replace(meson.project_build_root() + '/', ''))
endforeach
configure_file(input: 'grading/toolchain/harness.json.in', output: 'harness.json', configuration: harness_paths)
