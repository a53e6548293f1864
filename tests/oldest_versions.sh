#!/usr/bin/env bash
# Usage: oldest_versions.sh FOLDER COMMAND...
# Runs the command with the tools and libraries of Ubuntu 22.04, which Colab and Gradescope have.
# They are installed in FOLDER. Exits with 77 if there is no micromamba or no g++-11.
set -euo pipefail
versions=$(dirname "${BASH_SOURCE[0]}")/../.ci/oldest.txt
folder=$(realpath -m "$1")
shift

for tool in micromamba g++-11; do
  command -v "$tool" >/dev/null || { echo "SKIPPED  the oldest versions need $tool" && exit 77; }
done
if ! cmp -s "$versions" "$folder/installed.txt"; then
  rm -rf "${folder:?}"/{conda,bin,include,lib}
  micromamba create --quiet --yes --prefix "$folder/conda" --channel conda-forge --file "$versions"
  # Only these are shown, since conda's other libraries would not suit the system's compiler.
  mkdir -p "$folder"/{bin,include,lib/pkgconfig}
  ln -s "$folder"/conda/bin/{python3,meson,ninja} "$folder/bin"
  ln -s "$(command -v g++-11)" "$folder/bin/g++"
  ln -s "$folder"/conda/include/{fmt,nlohmann,gtest,zlib.h,zconf.h} "$folder/include"
  cp -P "$folder"/conda/lib/lib{fmt.,gtest,z.}* "$folder/lib"
  for module in fmt nlohmann_json gtest gtest_main zlib; do
    sed "s|$folder/conda|$folder|" "$(find "$folder"/conda/{lib,share} -name "$module.pc")" \
      >"$folder/lib/pkgconfig/$module.pc"
  done
  cp "$versions" "$folder/installed.txt"
fi

# Ubuntu 22.04 has no nvcc that the course would use.
PATH=$("$(dirname "${BASH_SOURCE[0]}")/path_without.sh" nvcc "$folder/without-nvcc")
export PATH=$folder/bin:$PATH PKG_CONFIG_PATH=$folder/lib/pkgconfig
export CPLUS_INCLUDE_PATH=$folder/include LIBRARY_PATH=$folder/lib LD_LIBRARY_PATH=$folder/lib
echo "g++ $(g++ -dumpfullversion), $(python3 --version), Meson $(meson --version)"
for module in fmt nlohmann_json gtest zlib CLI11; do
  echo "$module $(pkg-config --modversion "$module")"
done
exec "$@"
