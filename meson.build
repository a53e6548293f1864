project(
  'cuda-life',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.1',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=3'],
)

cpp = meson.get_compiler('cpp')

boost_context_dep = cpp.find_library('boost_context', has_headers: 'boost/context/fiber.hpp')
cli11_dep = dependency('CLI11', include_type: 'system')
gtest_dep = dependency('gtest', include_type: 'system')
json_dep = dependency('nlohmann_json', include_type: 'system')
threads_dep = dependency('threads')
zlib_dep = dependency('zlib', include_type: 'system')

subdir('common')
subdir('tests')
