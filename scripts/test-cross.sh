#!/usr/bin/env bash
# Usage: scripts/test-cross.sh [TARGET...]
# Runs the library's tests on the named targets, or on all of them, and lists those that failed.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

all_targets=(clang musl aarch64 windows)
cross=$(realpath -m "$build/cross")

# build_for TARGET CMAKE_OPTION...
build_for() {
    local folder=$cross/$1
    shift
    configure "$folder" -DLAPWING_WERROR=ON -DLAPWING_BUILD_TESTS=ON -DLAPWING_BUILD_COMMAND=OFF \
        -DLAPWING_BUILD_EXAMPLES=OFF "$@" && compile_briefly "$folder"
}

# The same, for a target that the system has no cmocka for.
build_with_own_cmocka() {
    scripts/deps.sh cmocka-source &&
        build_for "$@" -DLAPWING_CMOCKA_SOURCE="$deps/cmocka-source/cmocka"
}

# run_tests TARGET [EMULATOR]: its unit tests, and then this machine's command on its recordings.
run_tests() {
    local status=0 left_out=()
    # Two are pure arithmetic, and take an emulator many minutes. In the third, a threaded program's
    # child starts a thread, which trips an assertion in qemu 7.2.
    [ $# = 1 ] || left_out=(--exclude-regex 'test_(simulations|stragglers)|gpu_stress')
    ctest --test-dir "$cross/$1" --parallel "$jobs" --output-on-failure --no-tests=error \
        "${left_out[@]}" || status=1
    LAPWING_BUILD_DIR=$build LAPWING_TARGET_BUILD=$cross/$1 LAPWING_TARGET_EMULATOR=${2:-} \
        "$(project_python)" -m pytest -q tests/cli/test_targets.py && return "$status"
}

target_clang() {
    scripts/deps.sh test-tools && build_for clang -DCMAKE_C_COMPILER=clang && run_tests clang
}

target_musl() {
    scripts/deps.sh musl && build_with_own_cmocka musl -DCMAKE_C_COMPILER=musl-gcc && run_tests musl
}

# qemu looks for each file under its prefix first. This one names an Arm kernel's clock source, so
# that the library reads the cycle counter as it would there.
target_aarch64() {
    local root=$cross/aarch64-root clock=sys/devices/system/clocksource/clocksource0
    scripts/deps.sh aarch64 &&
        build_with_own_cmocka aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
            -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
            -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 || return
    mkdir -p "$root/$clock"
    echo arch_sys_counter >"$root/$clock/current_clocksource"
    ln -sfn /usr/aarch64-linux-gnu/lib "$root/lib"
    QEMU_LD_PREFIX=$root LAPWING_TARGET_CLOCK=cntvct run_tests aarch64 qemu-aarch64
}

# Wine gets a folder and a server of its own, and no offer to download .NET or a browser.
target_windows() (
    export WINEPREFIX=$cross/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    unset DISPLAY WAYLAND_DISPLAY
    scripts/deps.sh mingw wine && build_with_own_cmocka windows --toolchain cmake/mingw.cmake || exit
    mkdir -p "$WINEPREFIX"
    wineserver --persistent
    trap 'wineserver --kill' EXIT
    wine wineboot </dev/null >"$cross/wine.log" 2>&1 && run_tests windows wine
)

[ $# -gt 0 ] || set -- "${all_targets[@]}"
for target in "$@"; do
    if ! declare -F "target_$target" >/dev/null; then
        note "Unknown target '$target'. The targets are: ${all_targets[*]}."
        exit 2
    fi
done

scripts/deps.sh toolchain python
configure "$build"
compile_briefly "$build"
unset LAPWING_ENABLE LAPWING_OUTPUT LAPWING_TIMELINE
run_each target "$@"
