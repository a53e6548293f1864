common_include = include_directories('.')

subdir('life')
