#!/bin/sh
# Fuzzes the pattern readers under AddressSanitizer and UndefinedBehaviorSanitizer. Needs clang.
# Usage: tests/fuzz/run.sh [LIBFUZZER_OPTION...]     such as -max_total_time=600 -seed=7
# With no option, a short, seeded run. An input that fails is kept in build/fuzz.
set -eu
cd "$(dirname "$0")/../.."
folder=${COURSE_BUILD_DIR:-build}/fuzz
[ $# -gt 0 ] || set -- -runs=100000 -seed=1

rm -rf "$folder/corpus"
mkdir -p "$folder/corpus"
clang++ -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -D_GLIBCXX_ASSERTIONS -Icommon -o "$folder/pattern-fuzzer" \
  tests/fuzz/pattern_fuzzer.cpp common/patterns/*.cpp common/life/board.cpp
"$folder/pattern-fuzzer" -max_len=256 -timeout=60 -verbosity=0 -print_final_stats=1 \
  -artifact_prefix="$folder/" "$@" "$folder/corpus" tests/fuzz/seeds
