#!/usr/bin/env bash
# Usage: scripts/fuzz.sh ORDINARY_BUILD_FOLDER
# The fuzz stage of scripts/test.sh. docs/building.md describes FUZZ_SECONDS and FUZZ_TARGETS.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

# Each target, with the inputs of a short run and the longest of them in bytes. The slowest start first.
table='saved_report 4000 200000
recording 6000 400000
comparison 1200 200000
trace 4000 20000
stack_messages 1500 100000
arguments 15000 6000
kernel_text 30000 6000
secrets 60000 6000
npy 60000 6000
operator_events 50000 6000
nvtx_names 100000 6000
python 20000 6000
onnx_graph 50000 6000
openvino_message 30000 6000
npz 20000 6000
onnx_value 60000 6000
typed_values 60000 6000
prompt_file 20000 6000
perf_map 10000 6000
symbol_names 20000 6000'
[ -e "${1:?give a build folder}/tests/symbols/name_addresses" ] ||
    table=$(grep -Ev '^(stack_messages|perf_map|symbol_names) ' <<<"$table")
export UBSAN_OPTIONS=print_stacktrace=1 ASAN_OPTIONS=allow_addr2line=1
read -ra targets <<<"${FUZZ_TARGETS:-$(cut -d ' ' -f 1 <<<"$table" | xargs)}"

CC=clang configure "$build/fuzz" -DLAPWING_SANITIZE=fuzzer-no-link,address,undefined
compile_briefly "$build/fuzz" --target "${targets[@]/#/fuzz_}"
folder=$(realpath "$build/fuzz")
rm -rf "$folder/seeds" "$folder/short"
"$(project_python)" tests/fuzz/seeds.py "$1" "$folder/seeds"

# fuzz TARGET RUNS LONGEST. A long run goes on from what the last one found. A short one starts from
# the seeds alone.
# shellcheck disable=SC2317  # xargs calls it.
fuzz() {
    local work=$folder/short/$1 limits=(-seed=1 "-runs=$2")
    if [ -n "${FUZZ_SECONDS:-}" ]; then
        work=$folder/long/$1
        limits=("-max_total_time=$FUZZ_SECONDS")
    fi
    mkdir -p "$work/corpus"
    local options=("-max_len=$3" "-dict=$PWD/tests/fuzz/edges.dict" -timeout=60
        -malloc_limit_mb=256 -reload=0 -entropic=0 -print_funcs=0 "-artifact_prefix=$work/")
    if env -C "$work" "$folder/tests/fuzz/fuzz_$1" "${limits[@]}" "${options[@]}" corpus \
        "$folder/seeds/$1" 2>"$work/log"; then
        printf '%-16s %s  %s\n' "$1" "$(minutes_since 0)" "$(grep -w DONE "$work/log")"
    else
        note "$1 failed:"$'\n'"$(grep -v '^#[0-9]' "$work/log")"
        return 1
    fi
}

export folder
export -f fuzz minutes_since note
for target in "${targets[@]}"; do grep "^$target " <<<"$table"; done |
    xargs -L 1 -P "$jobs" bash -c 'fuzz "$@"' -
