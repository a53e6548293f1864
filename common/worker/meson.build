protocol_library = static_library(
  'protocol',
  'channel.cpp',
  'protocol.cpp',
  dependencies: [board_dep, json_dep],
  pic: true,
  override_options: ['optimization=1'],
)

# The course's side: starting a lesson's process and talking to it.
worker_dep = declare_dependency(
  link_with: static_library('worker', 'tally.cpp', 'worker.cpp', dependencies: board_dep, link_with: protocol_library),
  dependencies: board_dep,
)

# The lesson's side. A GPU worker links this, the protocol, the board and platform_gpu.cpp.
server_library = static_library(
  'server',
  'lesson_services.cpp',
  'serve.cpp',
  dependencies: board_dep,
  pic: true,
  override_options: ['optimization=3'],
)

worker_settings = {
  'link_whole': [
    static_library('emulated', 'platform_emulated.cpp', include_directories: [common_include, emulator_headers], pic: true),
    server_library,
    protocol_library,
    board_library,
  ],
  'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  'link_depends': 'exports.map',
  'override_options': ['b_lundef=false'],  # The lesson defines make_simulation().
}
emulated_worker_library = shared_library('life_worker', link_with: emulator_library, kwargs: worker_settings)
shared_library('life_ptx_worker', link_with: ptx_emulator_library, kwargs: worker_settings, build_by_default: false)

# In place of a worker, for `profile` and `debug`. It works on either executor, and on a GPU.
shared_library(
  'life_player',
  'player.cpp',
  'lesson_services.cpp',
  link_whole: board_library,
  include_directories: common_include,
  link_args: worker_settings['link_args'],
  link_depends: worker_settings['link_depends'],
  override_options: ['b_lundef=false', 'optimization=3'],
  build_by_default: false,
)
