#!/bin/sh
# Usage: install.sh PACKAGE...
# Installs Debian or Ubuntu packages: for the whole system where that is allowed, and otherwise
# into a folder of the user's. It is shell because Python may be one of the packages.
set -eu

here=$(dirname -- "$0")
# shellcheck source=grading/setup/environment.sh
. "$here/environment.sh"

# Standard output may be promised to JSON.
exec >&2

fail() {
  echo "course: $1"
  exit 1
}

# Asking sudo itself would be logged as an incident on many shared machines.
may_use_sudo() {
  command -v sudo >/dev/null && id -nG | grep -Eq '(^| )(sudo|admin|wheel)( |$)'
}

# Sets `place` to system, folder or never.
choose_place() {
  if [ -n "${COURSE_INSTALL:-}" ]; then
    place=$COURSE_INSTALL
  elif [ "$(id -u)" = 0 ]; then
    place=system
  elif [ -n "${CI:-}" ]; then
    if sudo -n true 2>/dev/null; then place=system; else place=folder; fi
  else
    if may_use_sudo; then
      default=system
      printf 'Install with sudo (y), without root into %s (f), or not at all (n)? [Y/f/n] ' \
        "$COURSE_PREFIX"
    else
      default=folder
      printf 'Install into %s, which needs no root? [Y/n] ' "$COURSE_PREFIX"
    fi
    read -r answer || { echo && answer=n; }
    case $answer in
      '' | [Yy]*) place=$default ;;
      [Ff]*) place=folder ;;
      *) place=never ;;
    esac
  fi
}

# Runs apt-get as root. Its output is long, and only of interest when it fails.
system_apt() {
  set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
  [ "$(id -u)" = 0 ] || set -- sudo "$@"
  output=$("$@" 2>&1 </dev/null) || { printf '%s\n' "$output" | tail -n 8 && return 1; }
}

# apt is kept quiet, so this shows that it is still at work, until the script ends.
show_progress() {
  (
    seconds=0
    while sleep 1 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do
      seconds=$((seconds + 1))
      [ $((seconds % 10)) != 0 ] || echo "Installing: $seconds s so far"
    done
  ) &
  trap 'kill $! 2>/dev/null || true' EXIT
}

echo "The course needs these packages: $*"
choose_place
case $place in
  system)
    echo "Installing them with apt-get. This can take a few minutes."
    [ "$(id -u)" = 0 ] || sudo true # Any password is asked for before the progress starts.
    show_progress
    # One unreachable source fails the update, though the packages may come from another.
    system_apt update || true
    system_apt install -y --no-install-recommends "$@" || fail "apt-get could not install: $*"
    ;;
  folder)
    show_progress
    sh "$here/unpack.sh" "$COURSE_PREFIX" "$@"
    ;;
  never) fail "nothing was installed; to agree in advance, set COURSE_INSTALL to system or folder" ;;
  *) fail "COURSE_INSTALL must be system, folder or never, not '$place'" ;;
esac
