#!/usr/bin/env bash
# Makes a source archive and from it a wheel, in dist/ or $DIST, and prints the wheel's path.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

dist=${DIST:-dist}
python=$(project_python)
scripts/deps.sh toolchain wheel-tools
made=$(mktemp -d)
trap 'rm -rf "$made"' EXIT

tool() { PYTHONPATH=$deps/wheel-tools PATH=$deps/wheel-tools/bin:$PATH quietly "$python" -m "$@"; }

CMAKE_BUILD_PARALLEL_LEVEL=$jobs tool build --outdir "$made" .
# It gives the tag of the oldest glibc that has every symbol which the wheel uses. It does not see that
# the wheel carries what libdw needs, and would add second copies.
tool auditwheel repair --exclude=lib{elf,lzma,bz2,zstd}'.so.*' --wheel-dir "$made/tagged" "$made"/*.whl
wheel=$(basename "$made"/tagged/*.whl)
mkdir -p "$dist"
mv "$made"/*.tar.gz "$made/tagged/$wheel" "$dist"
realpath -s "$dist/$wheel"
