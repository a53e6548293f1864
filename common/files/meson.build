files_dep = declare_dependency(
  link_with: static_library('files', 'atomic_file.cpp', include_directories: common_include),
  include_directories: common_include,
)
