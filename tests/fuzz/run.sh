#!/bin/sh
# Fuzzes the pattern readers, and then the PTX parser, under AddressSanitizer and
# UndefinedBehaviorSanitizer. Needs clang.
# Usage: tests/fuzz/run.sh [LIBFUZZER_OPTION...]     such as -max_total_time=600 -seed=7
# With no option, a short, seeded run. An input that fails is kept in build/fuzz.
set -eu
cd "$(dirname "$0")/../.."
folder=${COURSE_BUILD_DIR:-build}/fuzz
[ $# -gt 0 ] || set -- -runs=100000 -seed=1

build() {
  name=$1 && shift
  rm -rf "$folder/$name-corpus"
  mkdir -p "$folder/$name-corpus"
  clang++ -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
    -D_GLIBCXX_ASSERTIONS -Icommon -o "$folder/$name-fuzzer" "tests/fuzz/${name}_fuzzer.cpp" "$@"
}

fuzz() {
  name=$1 && shift
  "$folder/$name-fuzzer" -timeout=60 -verbosity=0 -print_final_stats=1 \
    -artifact_prefix="$folder/" "$@" "$folder/$name-corpus" "tests/fuzz/${name}_seeds"
}

build ptx common/emulator/ptx/parser.cpp &
other_build=$!
build pattern common/patterns/*.cpp common/life/board.cpp
wait "$other_build"
fuzz pattern -max_len=256 "$@"
fuzz ptx -max_len=512 "$@"
