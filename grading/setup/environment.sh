# shellcheck shell=sh
# Makes what was installed without root visible. `./course` reads this file by itself; to run
# meson or g++ by hand, read it into your own shell:  . grading/setup/environment.sh

# Lab machines of several kinds often share one home folder, so each kind gets its own packages.
if [ -z "${COURSE_PREFIX:-}" ]; then
  COURSE_PREFIX=${XDG_DATA_HOME:-${HOME:-/nonexistent}/.local/share}/cuda-life/$(
    # shellcheck source=/dev/null
    [ ! -r /etc/os-release ] || . /etc/os-release
    echo "${ID:-unknown}-${VERSION_ID:-rolling}-$(uname -m)"
  )
fi
case $COURSE_PREFIX in
  /*) ;;
  *) COURSE_PREFIX=$PWD/$COURSE_PREFIX ;;
esac
export COURSE_PREFIX

case :$PATH: in
  *":$COURSE_PREFIX/bin:"*) ;;
  *)
    if [ -d "$COURSE_PREFIX/bin" ]; then
      export PATH="$COURSE_PREFIX/bin:$COURSE_PREFIX/usr/bin:$PATH"
      export LD_LIBRARY_PATH="$COURSE_PREFIX/libraries:$COURSE_PREFIX/libraries/pulseaudio${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
      export PYTHONPATH="$COURSE_PREFIX/python:$COURSE_PREFIX/usr/lib/python3/dist-packages${PYTHONPATH:+:$PYTHONPATH}"
      export PKG_CONFIG_PATH="$COURSE_PREFIX/libraries/pkgconfig:$COURSE_PREFIX/usr/share/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
      # Named in a flag, this folder would come before the C++ headers and break #include_next.
      export PKG_CONFIG_SYSTEM_INCLUDE_PATH="/usr/include:$COURSE_PREFIX/usr/include"
    fi
    ;;
esac
