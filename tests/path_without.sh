#!/usr/bin/env bash
# Usage: path_without.sh PROGRAM FOLDER
# Prints a PATH that finds everything but PROGRAM. Each directory that has it is replaced by links
# to its other files, which are made in FOLDER.
set -euo pipefail
rm -rf "$2"
IFS=: read -ra directories <<<"$PATH"
for index in "${!directories[@]}"; do
  [[ -e ${directories[index]}/$1 ]] || continue
  mkdir -p "$2/$index"
  ln -s "${directories[index]}"/* "$2/$index"
  rm "$2/$index/$1"
  directories[index]=$2/$index
done
IFS=:
echo "${directories[*]}"
