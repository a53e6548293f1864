# The board is apart from the rest because a lesson's process gets it, and must not get the engines.
board_library = static_library('board', 'board.cpp', include_directories: common_include, pic: true)
board_dep = declare_dependency(link_with: board_library, include_directories: common_include)

# One kernel for each size of vector. The engine picks among them when it runs.
row_kernel_flags = {'128': []}
if host_machine.cpu_family() == 'x86_64'
  row_kernel_flags += {'256': ['-mavx2'], '512': ['-mavx512f']}
endif
row_kernels = []
foreach bits, flags : row_kernel_flags
  row_kernels += static_library(
    'row_kernel_' + bits,
    'row_kernel.cpp',
    cpp_args: ['-DLIFE_VECTOR_BITS=' + bits, flags],
    include_directories: common_include,
  )
endforeach

life_dep = declare_dependency(
  link_with: static_library(
    'life',
    'cores.cpp',
    'cpu_engine.cpp',
    'cpu_plan.cpp',
    'reference.cpp',
    'soup.cpp',
    'thread_pool.cpp',
    'tile_stepper.cpp',
    'variant.cpp',
    dependencies: [board_dep, threads_dep],
    link_with: row_kernels,
    override_options: ['optimization=3'],
  ),
  dependencies: [board_dep, threads_dep],
)
