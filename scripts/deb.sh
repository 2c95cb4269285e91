#!/usr/bin/env bash
# Makes a Debian package with every adapter, and prints its path.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# The folders that CMake makes go into the package with their modes.
umask 022
folder=$build/deb
scripts/deps.sh toolchain dpkg json elfutils

# The paths of this machine's runtimes mean nothing on another.
configure "$folder" -DLAPWING_PACKAGE=ON -DLAPWING_BUILD_EXAMPLES=OFF -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_SKIP_INSTALL_RPATH=ON -DONNXRUNTIME_LIBRARY=OFF \
    -DOPENVINO_LIBRARY=OFF -DLLAMA_LIBRARY=OFF
quietly compile "$folder"
rm -f "$folder"/*.deb
quietly cpack --config "$folder/CPackConfig.cmake" -B "$folder"
realpath -s "$folder"/*.deb
