#!/usr/bin/env bash
# Usage: scripts/bench.sh [CASE...]
# Runs the named benchmarks, or all of them. Any other name is a case of the scopes' benchmark.
# Exits with 1 if a target is missed. The table of a whole run is table.md in its build folder, and
# that of any other run is part.md.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

benchmarks=(resources python operators torch stacks run export html import merge readers models
    tokens inputs backend verdicts gate)
folder=$build/bench
cases=()
declare -A wanted=() lacking=()
[ $# -gt 0 ] || for name in scopes "${benchmarks[@]}"; do wanted[$name]=yes; done
for name in "$@"; do
    if [[ " scopes ${benchmarks[*]} " == *" $name "* ]]; then
        wanted[$name]=yes
    else
        wanted[scopes]=yes cases+=("$name")
    fi
done

wants() { [ -n "${wanted[$1]:-}" ]; }

# uses BENCHMARK PART... The benchmark itself names what it then has to skip.
uses() { ! wants "$1" || scripts/deps.sh "${@:2}" || true; }

# needs BENCHMARK PART... It cannot start without them.
needs() {
    wants "$1" && ! scripts/deps.sh "${@:2}" || return 0
    [ -z "${CI:-}" ] || exit 2
    lacking[$1]=${*:2}
}

scripts/deps.sh toolchain
scripts/deps.sh elfutils || true
uses scopes cxx tracy lttng iproute2 valgrind nvtx
needs html chromium
needs import json
uses models onnxruntime openvino resnet50 minilm
uses tokens llama smollm
needs operators llama smollm
uses inputs python onnxruntime-wheel piper
needs backend python onnxruntime-wheel
needs verdicts cxx peers
uses python python nvtx torch
needs torch torch
uses stacks python samplers
have "$(project_python)" || scripts/deps.sh python
configure "$folder" -DLAPWING_BUILD_BENCHMARKS=ON -DLAPWING_BUILD_EXAMPLES=OFF
quietly compile "$folder"

BENCH_ROWS=$(realpath "$folder")/rows.tsv
export BENCH_ROWS PYTHONPATH=$PWD/benchmarks PYTHONDONTWRITEBYTECODE=1
: >"$BENCH_ROWS"

# add_problem BENCHMARK PROBLEM REASON, as a row of benchmarks/table_row.h.
add_problem() { printf '%s\tThe whole benchmark\t\t\t%s\t%s\n' "$1" "$3" "$2" >>"$BENCH_ROWS"; }

missed_since() { [[ $(tail -n "+$(($1 + 1))" "$BENCH_ROWS") == *$'\t'missed* ]]; }

# measure BENCHMARK COMMAND... keeps the worst status.
status=0
measure() {
    wants "$1" || return 0
    if [ -n "${lacking[$1]:-}" ]; then
        add_problem "$1" skipped "Needs \`make deps ONLY='${lacking[$1]}'\`"
        return
    fi
    local started=$SECONDS own=0 rows_before
    rows_before=$(wc -l <"$BENCH_ROWS")
    printf '\n== %s\n' "$1"
    "${@:2}" || own=$?
    # Python also exits with 1 when it cannot start, so a miss must have its row.
    if [ "$own" -gt 1 ] || { [ "$own" = 1 ] && ! missed_since "$rows_before"; }; then
        add_problem "$1" failed "It exited with $own"
    fi
    status=$((status > own ? status : own))
    echo "== $1 took $((SECONDS - started)) s"
}

python=$(project_python) built=$folder/benchmarks
measure scopes "$built/scopes/scopes" "${cases[@]}"
measure resources "$built/resources/resources"
measure python "$python" benchmarks/python/scopes.py "$folder"
measure operators "$built/operators/operators" "$deps/llama" "$deps/models/SmolLM2-135M-Q8_0.gguf"
measure torch "$deps/torch/bin/python" benchmarks/pytorch/costs.py "$folder"
measure stacks "$python" benchmarks/stacks/stack_costs.py "$folder"
measure run "$built/launcher/launcher"
measure export "$built/export/export"
measure html "$python" benchmarks/html/pages.py "$folder"
measure import "$python" benchmarks/import/imports.py "$folder"
measure merge "$built/merge/merge"
measure readers "$built/readers/readers"
measure models "$python" benchmarks/models/run.py "$folder"
measure tokens "$python" benchmarks/models/tokens.py "$folder"
measure inputs "$python" benchmarks/models/piper_call.py "$folder"
measure backend "$python" benchmarks/models/backend_tests.py "$folder"
measure verdicts /usr/bin/python3 benchmarks/verdicts/verdicts.py "$folder"
measure gate "$python" benchmarks/verdicts/gate.py "$folder"

table=$folder/table.md
if [ $# -gt 0 ] || grep -qE $'\t(skipped|failed)$' "$BENCH_ROWS"; then table=$folder/part.md; fi
printf '\n== All took %d min %d s\n' $((SECONDS / 60)) $((SECONDS % 60))
compiler=$(sed -n 's/^CMAKE_C_COMPILER:[A-Z]*=//p' "$folder/CMakeCache.txt")
"$python" benchmarks/table.py write "$BENCH_ROWS" "$table" "$compiler"
exit "$status"
