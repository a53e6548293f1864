#!/usr/bin/env bash
# A student's whole route, in a copy of the project: `meson test` fails every starter with one line,
# passes every solution, and lets a broken lesson fail alone. Then an instructor adds a lesson.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
unset COURSE_BUILD_DIR

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/my course"
git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$scratch/my course"
cd "$scratch/my course"
cp -r lessons "$scratch"
lessons=$(grep -c '"name"' lessons/course.json)
extras=$(grep -c '"name"' lessons/extras.json)
trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR

# expect PASSED FAILED
expect() {
  meson test -C build >log || true
  if ! grep -qE "^Ok: +$1 *$" log || ! grep -qE "^Fail: +$2 *$" log; then
    cat log
    echo "expected $1 lessons to pass and $2 to fail" >&2
    exit 1
  fi
}

./course
expect 0 "$lessons"
[[ $(grep -c ': not started\. Read .* then do TODO 1 at ' log) == $((lessons + extras)) ]]
grep -qE "^Skipped: +$extras *$" log

(cd solutions && cp --parents ./0[0-9]-*/life.* ./1[0-4]-*/life.* ../lessons)
expect "$lessons" 0

echo 'not C++' >>lessons/03-naive-kernel/life.cu
expect $((lessons - 1)) 1

meson test -C build --benchmark --test-args='--lessons 02 --size 64x64' >log
grep '^02-flattened-arrays .*x$' log

# The steps of docs/contributing.md, with files that were written for release 0.2.0.
own=tests/releases/0.2.0/lesson-20
cp -r "$scratch/lessons" .
mkdir {lessons,solutions}/20-my-idea
python3 - "$own/entry.json" <<'END'
import json, pathlib, sys
manifest = pathlib.Path("lessons/course.json")
course = json.loads(manifest.read_text())
course["lessons"].append(json.loads(pathlib.Path(sys.argv[1]).read_text()))
manifest.write_text(json.dumps(course))
END
cp "$own/life.cu" solutions/20-my-idea
cp "$own/page.md" lessons/20-my-idea/README.md
cp "$own/hints.md" lessons/20-my-idea
cp "$own/20-my-idea.cpp" tests/lessons
# The page's example of a hidden check, which is built in the same step.
mkdir tests/hidden
# shellcheck disable=SC2016  # The backticks are Markdown's.
sed -n '/^```cpp/,/^```/{/^```/!p}' docs/variants.md >tests/hidden/03-naive-kernel.cpp
./course check 20 --solution | grep '^20-my-idea'
./course check 03 --solution --json >log
grep -q '"is_hidden": true' log
./course export student "$scratch/handout" --through 03
[[ ! -e $scratch/handout/tests/hidden ]]
# Part three would take minutes to build here.
meson configure build -Dnvcc=false
./course starters
echo '// Begun.' >>lessons/20-my-idea/life.cu
./course check 20 >log || true
grep 'A generation takes over 4 launches' log

echo '// Begun.' >>lessons/20-tensor-cores/life.cu
meson test -C build 20-tensor-cores >log
grep '20-tensor-cores: not graded.*setup --with nvcc' log
grep -qE '^Skipped: +1 *$' log
