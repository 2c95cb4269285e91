#!/usr/bin/env bash
# Usage: scripts/fuzz.sh ORDINARY_BUILD_FOLDER
# The fuzz stage of scripts/test.sh. docs/building.md describes FUZZ_SECONDS and FUZZ_TARGETS.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# For each target: the inputs of a short run, and the longest of them in bytes.
declare -A runs=([recording]=6000 [comparison]=1200 [arguments]=15000 [kernel_text]=30000
    [secrets]=60000 [npy]=60000 [operator_events]=50000 [nvtx_names]=100000
    [saved_report]=4000 [trace]=4000 [python]=20000 [onnx_graph]=50000 [openvino_message]=30000
    [npz]=20000 [onnx_value]=60000 [typed_values]=60000 [prompt_file]=20000)
[ ! -e "${1:?give a build folder}/tests/symbols/name_addresses" ] ||
    runs+=([perf_map]=10000 [symbol_names]=20000 [stack_messages]=1500)
declare -A longest=([recording]=400000 [comparison]=200000 [saved_report]=200000 [trace]=20000
    [stack_messages]=100000)
export UBSAN_OPTIONS=print_stacktrace=1 ASAN_OPTIONS=allow_addr2line=1
read -ra targets <<<"${FUZZ_TARGETS:-${!runs[*]}}"

CC=clang configure "$build/fuzz" -DLAPWING_SANITIZE=fuzzer-no-link,address,undefined
quietly cmake --build "$build/fuzz" --parallel "$jobs" --target "${targets[@]/#/fuzz_}"
folder=$(realpath "$build/fuzz")
rm -rf "$folder/seeds" "$folder/short"
"$(project_python)" tests/fuzz/seeds.py "$1" "$folder/seeds"

# A long run goes on from what the last one found. A short one starts from the seeds alone.
fuzz() {
    local work=$folder/short/$1 limits=(-seed=1 "-runs=${runs[$1]}")
    if [ -n "${FUZZ_SECONDS:-}" ]; then
        work=$folder/long/$1
        limits=("-max_total_time=$FUZZ_SECONDS")
    fi
    mkdir -p "$work/corpus"
    local options=("-max_len=${longest[$1]:-6000}" "-dict=$PWD/tests/fuzz/edges.dict" -timeout=60
        -malloc_limit_mb=256 -reload=0 -entropic=0 -print_funcs=0 "-artifact_prefix=$work/")
    if env -C "$work" "$folder/tests/fuzz/fuzz_$1" "${limits[@]}" "${options[@]}" corpus \
        "$folder/seeds/$1" 2>"$work/log"; then
        echo "$1: $(grep -w DONE "$work/log")"
    else
        grep -v '^#[0-9]' "$work/log" >&2
        return 1
    fi
}

status=0
for target in "${targets[@]}"; do
    fuzz "$target" || status=1
done
exit "$status"
