patterns_dep = declare_dependency(
  link_with: static_library(
    'patterns',
    'built_in.cpp',
    'canvas.cpp',
    'drawing.cpp',
    'life_1_0x.cpp',
    'place.cpp',
    'read.cpp',
    'rle.cpp',
    'rule_text.cpp',
    'scanning.cpp',
    'write.cpp',
    dependencies: board_dep,
  ),
  dependencies: board_dep,
)
