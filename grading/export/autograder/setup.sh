#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the image in which submissions are graded.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/course"

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y --no-install-recommends \
  python3 g++ binutils make libboost-context-dev libgtest-dev libstb-dev nlohmann-json3-dev zlib1g-dev

# One compiler at a time, to fit the smallest container.
make --jobs=1 --file=grading/export/autograder/Makefile

# Submissions are compiled and run by users who own nothing. They may read what they are built
# from, but not the reference, the checks or the starters, which give away earlier answers.
chmod -R u=rwX,go=rX ..
chmod go= lessons tests build/objects build/checker common/life/*.cpp

# A fault in the image should fail here, in front of the instructor.
python3 -X utf8 -m grading.export.autograder --prove
