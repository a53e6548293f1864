gtest_main_dep = dependency('gtest_main', include_type: 'system')

subdir('life')
