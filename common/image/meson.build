cpp.has_header('stb/stb_image_write.h', required: true)

# An RGB image and write_png, apart from the rest so that the grader need not build more.
image_dep = declare_dependency(
  link_with: static_library('image', 'png.cpp', dependencies: [files_dep, zlib_dep]),
  dependencies: files_dep,
)

# giflib comes with no pkg-config file on most systems.
gif_dep = cpp.find_library('gif', has_headers: 'gif_lib.h', required: false)

pictures_dep = declare_dependency(
  link_with: static_library(
    'pictures',
    'frame_folder.cpp',
    gif_dep.found() ? 'gif.cpp' : 'gif_absent.cpp',
    'palette.cpp',
    'recorder.cpp',
    'render.cpp',
    'text.cpp',
    dependencies: [board_dep, gif_dep, image_dep, threads_dep],
  ),
  dependencies: [board_dep, image_dep],
)
