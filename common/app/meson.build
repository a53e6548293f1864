sdl2_dep = dependency('sdl2', method: 'pkg-config', include_type: 'system', required: false)

# `life bench` has grading/timings lay out its table, so the package is installed with it.
data_folder = get_option('datadir') / 'cuda-life'
install_data('../../grading/__init__.py', install_dir: data_folder / 'grading')
foreach package : ['documents', 'system', 'timings']
  install_subdir('../../grading' / package, install_dir: data_folder / 'grading', exclude_directories: '__pycache__')
endforeach
facts = configuration_data()
facts.set_quoted('LIFE_VERSION', meson.project_version())
facts.set_quoted('LIFE_COMPILER', cpp.get_id() + ' ' + cpp.version())
facts.set_quoted('LIFE_SOURCE_FOLDER', meson.project_source_root())
facts.set_quoted('LIFE_DATA_FROM_PROGRAM', '..' / data_folder)
configure_file(output: 'build_facts.hpp', configuration: facts)

app_deps = [fmt_dep, life_dep, patterns_dep, pictures_dep, threads_dep, worker_dep]
app_libraries = [
  # These go over every cell of a board, or every pixel of the window.
  static_library(
    'per_cell',
    'bench/task.cpp',
    'lesson_process.cpp',
    'view/screen.cpp',
    dependencies: app_deps,
  ),
  # The rest is not hot, and compiles in half the time unoptimised.
  static_library(
    'run_and_view',
    'engine.cpp',
    'interrupts.cpp',
    'memory.cpp',
    'option_values.cpp',
    'terminal.cpp',
    'world.cpp',
    'run/filming.cpp',
    'run/ranks.cpp',
    'run/run.cpp',
    'run/strip.cpp',
    'view/camera.cpp',
    'view/engine_thread.cpp',
    'view/game.cpp',
    'view/player.cpp',
    'view/view.cpp',
    'view/viewer.cpp',
    sdl2_dep.found() ? 'view/window.cpp' : 'view/window_absent.cpp',
    dependencies: [app_deps, sdl2_dep],
    override_options: ['optimization=0'],
  ),
  static_library(
    'bench',
    'bench/bench.cpp',
    'bench/ceilings.cpp',
    'bench/data.cpp',
    'bench/estimate.cpp',
    'bench/machine.cpp',
    'bench/measure.cpp',
    'bench/python.cpp',
    'bench/table.cpp',
    'bench/timeline.cpp',
    'lesson_engine.cpp',  # It shares the JSON library, which is slow to compile.
    dependencies: [app_deps, json_dep],
    override_options: ['optimization=0'],
  ),
]
app_dep = declare_dependency(link_with: app_libraries, dependencies: [app_deps, sdl2_dep])

module_folder = get_option('libdir') / 'cuda-life'
modules = []
if has_mpi
  modules += shared_module(
    'life_mpi',
    'run/mpi_ranks.cpp',
    include_directories: common_include,
    dependencies: mpi_dep,
    override_options: ['optimization=0'],
    install: true,
    install_dir: module_folder,
  )
endif

life_program = executable(
  'life',
  'main.cpp',
  dependencies: [app_dep, cli11_dep],
  link_depends: modules,
  build_rpath: '$ORIGIN',
  install_rpath: '$ORIGIN/..' / module_folder,
  override_options: ['optimization=0'],
  install: true,
)
