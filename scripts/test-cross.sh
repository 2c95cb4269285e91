#!/usr/bin/env bash
# Usage: scripts/test-cross.sh [TARGET...]
# Runs the library's tests on the named targets, or on all of them, and lists those that failed.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

all_targets=(clang musl aarch64)
cmocka_source=$deps/cmocka-source/cmocka

# build_for TARGET COMPILER [CMAKE_OPTION...]
build_for() {
    local folder=$build/cross/$1 compiler=$2
    shift 2
    configure "$folder" -DCMAKE_C_COMPILER="$compiler" -DLAPWING_WERROR=ON -DLAPWING_BUILD_TESTS=ON \
        -DLAPWING_BUILD_COMMAND=OFF -DLAPWING_BUILD_EXAMPLES=OFF "$@" && quietly compile "$folder"
}

# The same, for a target that the system has no cmocka for.
build_with_own_cmocka() {
    scripts/deps.sh cmocka-source || return
    build_for "$@" -DLAPWING_CMOCKA_SOURCE="$cmocka_source"
}

run_tests() {
    ctest --test-dir "$build/cross/$1" --parallel "$jobs" --output-on-failure --no-tests=error
}

target_clang() { scripts/deps.sh test-tools && build_for clang clang && run_tests clang; }

target_musl() { scripts/deps.sh musl && build_with_own_cmocka musl musl-gcc && run_tests musl; }

target_aarch64() {
    scripts/deps.sh aarch64 &&
        build_with_own_cmocka aarch64 aarch64-linux-gnu-gcc -DCMAKE_SYSTEM_NAME=Linux \
            -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 &&
        QEMU_LD_PREFIX=/usr/aarch64-linux-gnu run_tests aarch64
}

[ $# -gt 0 ] || set -- "${all_targets[@]}"
for target in "$@"; do
    if ! declare -F "target_$target" >/dev/null; then
        note "Unknown target '$target'. The targets are: ${all_targets[*]}."
        exit 2
    fi
done

scripts/deps.sh toolchain
unset LAPWING_ENABLE LAPWING_OUTPUT LAPWING_TIMELINE
failed=()
for target in "$@"; do
    echo "== $target"
    "target_$target" || failed+=("$target")
done
if [ ${#failed[@]} -gt 0 ]; then
    note "Failed: ${failed[*]}"
    exit 1
fi
