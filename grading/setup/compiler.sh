#!/bin/sh
# Stands in for gcc, g++ and c++ in a folder of packages that were installed without root, and
# tells the real compiler about that folder. It needs nothing from the environment, so that a bare
# `meson test` builds too.
set -eu

prefix=$(dirname -- "$(dirname -- "$(readlink -f -- "$0")")")
name=${0##*/}
[ "$name" != c++ ] || name=g++

# The real compiler is the first one on PATH that is not this script.
PATH=$prefix/usr/bin:$PATH
compiler=
IFS=:
for folder in $PATH; do
  if [ -x "$folder/$name" ] && [ ! -e "$folder/../machine-headers" ]; then
    compiler=$folder/$name
    break
  fi
done
unset IFS
if [ -z "$compiler" ]; then
  echo "$name: not installed" >&2
  exit 127
fi

# With a linker flag, a question such as `g++ -v` would turn into a request to link.
case $* in
  '' | -v | --version) ;;
  *) set -- "$@" "-Wl,--disable-new-dtags,-rpath,$prefix/libraries" ;;
esac

# A system may have gcc without g++. The folder's g++ then needs the system's half.
if [ "$compiler" = "$prefix/usr/bin/$name" ]; then
  set -- "$@" -B/usr/lib/gcc/ -B/usr/libexec/gcc/
fi

export LD_LIBRARY_PATH="$prefix/libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
exec "$compiler" "$@" -B"$prefix/libraries/" \
  -idirafter "$prefix/usr/include" -idirafter "$prefix/machine-headers"
