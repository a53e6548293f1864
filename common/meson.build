common_include = include_directories('.')

subdir('life')
subdir('files')
subdir('image')
subdir('patterns')
subdir('emulator')
subdir('worker')
subdir('app')
