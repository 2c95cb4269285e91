#!/usr/bin/env bash
# Profiles the example engine and a program with no marks, benchmarks an ONNX model if the runtime
# can be had, and writes a page of each.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

# A part that cannot be had has said how to get it. The build notes where the runtime now is.
can_benchmark() {
    echo
    if [ ! -e "$deps/onnxruntime/.complete" ]; then
        scripts/deps.sh onnxruntime-wheel && quietly scripts/build.sh || return
    fi
    [ -n "${MODEL:-}" ] || scripts/deps.sh resnet50
}

scripts/deps.sh toolchain
scripts/deps.sh json elfutils || true
note "Building in $build"
quietly scripts/build.sh
lapwing=$build/bin/lapwing
show "$lapwing" run --timeline -- "$build/examples/engine"
show "$lapwing" report --format html -o "$build/engine.html"
pages=("$build/engine.html")

if [ -e "$build/libexec/lapwing/lapwing-unwinder" ]; then
    show "$lapwing" run --stacks -- "$build/examples/unmarked"
    show "$lapwing" report --format html -o "$build/unmarked.html"
    pages+=("$build/unmarked.html")
fi

if can_benchmark; then
    show "$lapwing" bench "${MODEL:-.deps/models/resnet50.onnx}"
    show "$lapwing" report --format html -o "$build/model.html"
    pages+=("$build/model.html")
fi

printf '\nOpen in a browser:\n'
realpath -s "${pages[@]}" | sed 's/^/  /'
