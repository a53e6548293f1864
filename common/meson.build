common_include = include_directories('.')

subdir('life')
subdir('files')
subdir('image')
subdir('patterns')
subdir('app')
