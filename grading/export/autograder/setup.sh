#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the image in which submissions are graded.
set -euo pipefail
# The zip is unpacked in /autograder/source. This script may be run there, or as a copy one folder up.
cd "$(dirname "${BASH_SOURCE[0]}")"
[[ -d course/grading ]] || cd source
cd course

chmod +x course # Not every unzip keeps it so.
COURSE_INSTALL=system ./course setup
if grep -q '"with_mpi": true' gradescope.json; then COURSE_INSTALL=system ./course setup --with mpi; fi
# Small files, one at a time, so that the compiler fits the smallest container.
meson configure build -Dnvcc=false -Dunity=off -Db_pch=false
ninja -C build -j1 harness
if grep -q '"with_mpi": true' gradescope.json; then ninja -C build -j1 common/emulator/mpi/libcuda_mpi.so; fi

if grep -q '"with_nvcc": true' gradescope.json; then
  export COURSE_PREFIX=$PWD/packages # Root's home is closed to the users who compile.
  COURSE_INSTALL=system ./course setup --with nvcc
  meson configure build -Dnvcc=true
  python3 -X utf8 -m grading.export.autograder --build-for-nvcc
fi

# Submissions are compiled and run by users who own nothing. They may read what they are built
# from, but not the seed, the reference, the checks, or the starters, which give away answers.
chmod -R u=rwX,go=rX ..
chmod go= gradescope.json lessons tests common/checks common/life/*.cpp build/tests build/common/{checks,life}

# A fault in the image should fail here, in front of the instructor.
python3 -X utf8 -m grading.export.autograder --prove
