#!/bin/sh
# Usage: unpack.sh FOLDER PACKAGE...
# Installs packages without root: downloads them from the system's own apt sources, with those of
# their dependencies that the system lacks, and unpacks them into FOLDER.
set -eu

here=$(dirname -- "$0")
prefix=$1
shift

fail() {
  echo "course: $1" >&2
  exit 1
}

# apt checks signatures as usual, but keeps its lists where the user may write.
user_apt() {
  LC_ALL=C apt-get -qq -o "Dir::State::Lists=$prefix/apt/lists" -o "Dir::Cache=$prefix/apt/cache" \
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@" </dev/null
}

# Prints the packages of apt's plan that are in neither the system nor the folder. Upgrades, which
# apt marks with [old version], are left out: a second C library would crash every program.
new_packages() {
  printf '%s\n' "$1" | sed -n 's/^Inst \([^ ]*\) (.*/\1/p' | while read -r package; do
    [ -e "$prefix/unpacked/$package" ] || echo "$package"
  done
}

# A package's links assume that it is installed at /. Their targets are now in the folder, or in
# the system where that had the package already.
mend_links() {
  find "$prefix/usr" -path "$prefix/usr/share/doc" -prune -o -xtype l -print |
    while IFS= read -r link; do
      target=$(cd -P "${link%/*}" && realpath -ms -- "$(readlink -- "$link")")
      target=${target#"$prefix"}
      if [ -e "$prefix$target" ]; then target=$prefix$target; fi
      ln -sfn -- "$target" "$link"
    done
}

# Some text files name absolute paths too. Each edit leaves a file that was mended before alone.
mend_paths() {
  # A space is escaped once for pkg-config, and that backslash once more for sed.
  escaped=$(printf '%s\n' "$prefix" | sed -e 's/[\\ ]/\\&/g' -e 's/[\\&#]/\\&/g')
  find "$prefix/usr" -name '*.pc' -type f -exec \
    sed -i -E "s#(=|-I|-L)/usr(\$| |/lib|/include|/share)#\\1$escaped/usr\\2#g" {} +
  # libc.so is a linker script that names the static part of the C library.
  if [ -f "$prefix/libraries/libc.so" ]; then
    sed -i 's| /[^ ]*/\(libc_nonshared\.a\)| \1|' "$prefix/libraries/libc.so"
  fi
  if [ -f "$prefix/usr/bin/meson" ]; then
    sed -i '1s|^#! */usr/bin/python3.*|#!/usr/bin/env python3|' "$prefix/usr/bin/meson"
  fi
}

case $prefix in
  *[:,]*) fail "search paths cannot hold $prefix; set COURSE_PREFIX to a folder with no : or , in its name" ;;
esac
if ! mkdir -p "$prefix/apt/lists/partial" "$prefix/apt/cache/archives/partial" 2>/dev/null ||
  [ ! -w "$prefix" ]; then
  fail "cannot write to $prefix; ask its owner to add $*, or set COURSE_PREFIX to a folder of yours"
fi
prefix=$(cd -P "$prefix" && pwd)

# Two commands started at once must not unpack over each other.
exec 9>"$prefix/apt/lock"
flock 9

echo "Downloading them into $prefix. This can take a few minutes."
user_apt update || true # One unreachable source need not matter.
plan=$(user_apt install --simulate --no-install-recommends "$@") ||
  fail "apt-get could not find: $* (is there a network?)"
packages=$(new_packages "$plan")

triplet=$(basename "$(dirname "$(ldd /bin/sh | sed -n 's/.*libc\.so\.6 => \([^ ]*\).*/\1/p')")")
mkdir -p "$prefix/apt/downloads" "$prefix/unpacked" "$prefix/usr/bin" \
  "$prefix/usr/lib/$triplet" "$prefix/usr/include/$triplet"
ln -sfn usr/lib "$prefix/lib"
ln -sfn "usr/lib/$triplet" "$prefix/libraries"
ln -sfn "usr/include/$triplet" "$prefix/machine-headers"

if [ -n "$packages" ]; then
  # shellcheck disable=SC2086 # One word for each package.
  (cd "$prefix/apt/downloads" && user_apt download $packages) ||
    fail "apt-get could not download: $* (is there a network?)"
  for archive in "$prefix"/apt/downloads/*.deb; do
    dpkg-deb --fsys-tarfile "$archive" |
      tar -x -C "$prefix" --keep-directory-symlink --transform 's|^\./bin|./usr/bin|S' ||
      fail "could not unpack ${archive##*/} into $prefix"
  done
  mend_links
  mend_paths
fi

# environment.sh takes bin/ as the sign of a usable folder, so it comes last.
mkdir -p "$prefix/bin"
for compiler in gcc g++ c++; do
  install -m 755 "$here/compiler.sh" "$prefix/bin/$compiler"
done
for package in $packages; do
  : >"$prefix/unpacked/$package"
done
rm -rf "$prefix/apt/downloads" "$prefix/apt/cache"
