sdl2_dep = dependency('sdl2', method: 'pkg-config', include_type: 'system', required: false)
version_flag = '-DLIFE_VERSION="@0@"'.format(meson.project_version())
compiler_flag = '-DLIFE_COMPILER="@0@ @1@"'.format(cpp.get_id(), cpp.version())

# These go over every cell of a board, or every pixel of the window.
per_cell_library = static_library(
  'per_cell',
  'bench_task.cpp',
  'lesson_process.cpp',
  'view/screen.cpp',
  dependencies: [life_dep, pictures_dep, worker_dep],
)

# The rest is not hot, and compiles in half the time unoptimised.
app_dep = declare_dependency(
  link_with: static_library(
    'app',
    'bench.cpp',
    'bench_ceilings.cpp',
    'bench_data.cpp',
    'bench_machine.cpp',
    'bench_measure.cpp',
    'bench_table.cpp',
    'bench_timeline.cpp',
    'engine.cpp',
    'filming.cpp',
    'interrupts.cpp',
    'lesson_engine.cpp',
    'memory.cpp',
    'option_values.cpp',
    'run.cpp',
    'terminal.cpp',
    'view.cpp',
    'view/camera.cpp',
    'view/engine_thread.cpp',
    'view/game.cpp',
    'view/player.cpp',
    'view/viewer.cpp',
    sdl2_dep.found() ? 'view/window.cpp' : 'view/window_absent.cpp',
    'world.cpp',
    cpp_args: [version_flag, compiler_flag],
    link_whole: per_cell_library,
    dependencies: [json_dep, life_dep, patterns_dep, pictures_dep, sdl2_dep, threads_dep, worker_dep],
    override_options: ['optimization=0'],
  ),
  dependencies: [life_dep, patterns_dep, pictures_dep],
)

life_program = executable(
  'life',
  'main.cpp',
  cpp_args: version_flag,
  dependencies: [app_dep, cli11_dep],
  override_options: ['optimization=0'],
  install: true,
)
