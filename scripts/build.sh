#!/usr/bin/env bash
# Builds the libraries, the command and the examples. Installs and fetches nothing.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if ! have cmake; then
    note "Lapwing is built with CMake: install it, or run make deps ONLY=toolchain."
    exit 1
fi
configure "$build"
compile "$build"
