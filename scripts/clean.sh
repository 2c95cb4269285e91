#!/usr/bin/env bash
# Removes the build folder, if it is one. What make deps fetched stays.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

[ -d "$build" ] || exit 0
if [ ! -e "$build/.lapwing-build" ]; then
    note "$build was not made by this Makefile, so it is left alone."
    exit 1
fi
rm -rf "$build"
