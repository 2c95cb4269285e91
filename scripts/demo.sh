#!/usr/bin/env bash
# Profiles the example engine, then benchmarks an ONNX model if the runtime can be had.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

have_worker() { find "$build" -maxdepth 3 -type f -name lapwing-onnxruntime | grep -q .; }

scripts/deps.sh toolchain
scripts/deps.sh jansson || true
note "Building in $build"
quietly scripts/build.sh
show "$build/bin/lapwing" run -- "$build/examples/engine"

# A part that cannot be had has said how to get it.
if ! have_worker; then
    echo
    scripts/deps.sh onnxruntime || exit 0
    quietly scripts/build.sh
fi
[ -n "${MODEL:-}" ] || scripts/deps.sh resnet50 || exit 0
show "$build/bin/lapwing" bench "${MODEL:-.deps/models/resnet50.onnx}"
