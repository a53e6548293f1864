# Little here is hot, and it compiles in half the time unoptimised.
app_dep = declare_dependency(
  link_with: static_library(
    'app',
    'engine.cpp',
    'filming.cpp',
    'interrupts.cpp',
    'memory.cpp',
    'option_values.cpp',
    'run.cpp',
    'terminal.cpp',
    'world.cpp',
    dependencies: [life_dep, patterns_dep, pictures_dep, threads_dep],
    override_options: ['optimization=0'],
  ),
  dependencies: [life_dep, patterns_dep, pictures_dep],
)

life_program = executable(
  'life',
  'main.cpp',
  cpp_args: '-DLIFE_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [app_dep, cli11_dep],
  override_options: ['optimization=0'],
  install: true,
)
