subdir('lessons')

# The project's own tests belong to `./course selftest`, which builds and runs every program in
# `unit_tests`. `meson test` is kept for the student's lessons.
unit_tests = []
subdir('common')
alias_target('unit-tests', unit_tests)
