#!/usr/bin/env bash
# Usage: scripts/test.sh [STAGE...]
# Runs the named stages, or those of make test, and lists those that failed.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

usual_stages=(build unit cli)
extra_stages=(lint asan tsan fuzz windows) # .ci/run adds these.
strict_build=$build/strict
ctest_options=(--parallel "$jobs" --output-on-failure --no-tests=error --progress)

# Fetches what a stage needs. Outside CI, what cannot be had is skipped where it is used.
fetch() { scripts/deps.sh "$@" || [ -z "${CI:-}" ]; }

# Everything that can be built here, with warnings as errors.
configure_strict() {
    local tests=OFF
    fetch json elfutils cxx test-tools python onnxruntime openvino llama mpi tracy lttng cuda \
        nvtx || return
    ! have_header cmocka.h || tests=ON
    configure "$strict_build" -DLAPWING_WERROR=ON -DLAPWING_BUILD_TESTS=$tests \
        -DLAPWING_BUILD_BENCHMARKS=ON
}

build_strict() {
    if [ -z "${strict_status:-}" ]; then
        strict_status=0
        configure_strict && compile_briefly "$strict_build" || strict_status=1
    elif [ "$strict_status" != 0 ]; then
        note "Not run, because the build failed."
    fi
    return "$strict_status"
}

# Older sanitizer runtimes cannot place their shadow memory on a kernel with wide address
# randomisation, so it is switched off where that is allowed.
unrandomised() {
    if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}

sanitizer_starts() {
    echo 'int main(void) { return 0; }' | ${CC:-cc} -x c -fsanitize="$2" -o "$1/probe" - &&
        unrandomised timeout 20 "$1/probe"
} >/dev/null 2>&1

# sanitized FOLDER SANITIZERS
sanitized() {
    local folder=$build/$1
    fetch test-tools cuda || return
    have_header cmocka.h || { skip "the unit tests under $2, which need cmocka"; return; }
    mkdir -p "$folder"
    sanitizer_starts "$folder" "$2" || { skip "-fsanitize=$2, which does not start here"; return; }
    configure "$folder" -DLAPWING_WERROR=ON -DLAPWING_BUILD_TESTS=ON -DLAPWING_BUILD_COMMAND=OFF \
        -DLAPWING_SANITIZE="$2" && compile_briefly "$folder" || return
    UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1} unrandomised \
        ctest --test-dir "$folder" "${ctest_options[@]}"
}

stage_build() { build_strict; }

stage_lint() {
    fetch linters python perfetto peers torch && configure_strict && scripts/lint.sh "$strict_build"
}

stage_unit() {
    build_strict || return
    have_header cmocka.h || { skip "the unit tests, which need cmocka"; return; }
    ctest --test-dir "$strict_build" "${ctest_options[@]}"
}

stage_asan() { sanitized asan address,undefined; }

stage_tsan() { sanitized tsan thread; }

stage_cli() {
    fetch python xdist pythons wheel-tools gevent mpi5 readers symbol-tools shells node go sampled \
        musl btrfs dpkg chromium promtool perfetto torch onnxruntime-wheel onnxruntime-openvino \
        gguf resnet50 minilm && build_strict || return
    local python status=0
    python=$(project_python)
    "$python" -c 'import pytest' 2>/dev/null || { skip "tests/cli, which needs pytest"; return; }
    # PYTHONPATH would reach the programs that the tests start.
    local start='import sys; sys.path[0] = sys.argv.pop(1); import pytest; sys.exit(pytest.main())'
    local pytest=(env "LAPWING_BUILD_DIR=$strict_build" "$python" -c "$start" "$deps/xdist" -q)
    if [[ $("${pytest[@]}" --help) != *--no-loadscope-reorder* ]]; then
        skip "running the tests side by side, which needs pytest 8.4 and pytest-xdist" || return
        "${pytest[@]}"
        return
    fi
    # Many tests spend their time waiting, so there is a worker more than there are cores.
    "${pytest[@]}" -m 'not alone' -n $((jobs > 1 ? jobs + 1 : 0)) --maxprocesses 8 --dist loadfile \
        --no-loadscope-reorder || status=1
    echo "The tests that run alone:"
    grep -l 'mark\.alone' tests/cli/test_*.py | xargs "${pytest[@]}" -m alone && return "$status"
}

stage_fuzz() {
    fetch libfuzzer python && build_strict || return
    if ! have_header yajl/yajl_parse.h || ! have_header zlib.h || ! have_libfuzzer ||
        ! "$(project_python)" -c 'import numpy' 2>/dev/null; then
        skip "fuzzing, which needs Clang with libFuzzer, yajl, zlib and NumPy"
        return
    fi
    unrandomised scripts/fuzz.sh "$strict_build"
}

# Only compiles and links. scripts/test-cross.sh also runs the tests, under Wine.
stage_windows() {
    fetch mingw cmocka-source || return
    have x86_64-w64-mingw32-gcc || { skip "the build for Windows, which needs MinGW"; return; }
    local tests=ON
    if [ ! -e "$deps/cmocka-source/cmocka" ]; then
        skip "the unit tests for Windows, which need cmocka's source" || return
        tests=OFF
    fi
    configure "$build/windows" --toolchain cmake/mingw.cmake -DLAPWING_WERROR=ON \
        -DLAPWING_BUILD_TESTS=$tests -DLAPWING_CMOCKA_SOURCE="$deps/cmocka-source/cmocka" &&
        compile_briefly "$build/windows"
}

[ $# -gt 0 ] || set -- "${usual_stages[@]}"
for stage in "$@"; do
    if ! declare -F "stage_$stage" >/dev/null; then
        note "Unknown stage '$stage'. The stages are: ${usual_stages[*]} ${extra_stages[*]}."
        exit 2
    fi
done

scripts/deps.sh toolchain
claim_build_folder
unset LAPWING_ENABLE LAPWING_OUTPUT LAPWING_TIMELINE
run_each stage "$@"
