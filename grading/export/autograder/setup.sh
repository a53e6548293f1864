#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the image in which submissions are graded.
set -euo pipefail
# The zip is unpacked in /autograder/source. This script may be run there, or as a copy one folder up.
cd "$(dirname "${BASH_SOURCE[0]}")"
[[ -d course/grading ]] || cd source
cd course

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends \
  python3 g++ binutils make libboost-context-dev libdw-dev libfmt-dev libgtest-dev libstb-dev \
  nlohmann-json3-dev zlib1g-dev

# One compiler at a time, to fit the smallest container.
make --jobs=1 --file=grading/export/autograder/Makefile

# Submissions are compiled and run by users who own nothing. They may read what they are built
# from, but not the seed, the reference, the checks, or the starters, which give away answers.
chmod -R u=rwX,go=rX ..
chmod go= gradescope.json lessons tests build/objects build/checker common/life/*.cpp

# A fault in the image should fail here, in front of the instructor.
python3 -X utf8 -m grading.export.autograder --prove
