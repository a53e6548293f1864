# The board is apart from the rest because a lesson's process gets it, and must not get the engines.
board_library = static_library('board', 'board.cpp', include_directories: common_include, pic: true)
board_dep = declare_dependency(link_with: board_library, include_directories: common_include)

life_dep = declare_dependency(
  link_with: static_library(
    'life',
    'cpu_engine.cpp',
    'reference.cpp',
    'soup.cpp',
    dependencies: board_dep,
    override_options: ['optimization=3'],
  ),
  dependencies: board_dep,
)
