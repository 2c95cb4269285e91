#!/usr/bin/env bash
# Usage: scripts/bench.sh [CASE...]
# Runs the named benchmarks, or all of them. Any other name is a case of the scopes' benchmark.
# Exits with 1 if a target is missed.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

benchmarks=(resources export html import merge readers run models tokens inputs backend verdicts
    gate python torch stacks)
folder=$build/bench
cases=()
declare -A wanted=()
[ $# -gt 0 ] || for name in scopes "${benchmarks[@]}"; do wanted[$name]=yes; done
for name in "$@"; do
    if [[ " ${benchmarks[*]} " == *" $name "* ]]; then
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
    note "Skipping $1, which needs: make deps ONLY='${*:2}'"
    wanted[$1]=''
}

scripts/deps.sh toolchain
scripts/deps.sh elfutils || true
uses scopes cxx tracy lttng iproute2 valgrind nvtx
needs html chromium
needs import json
uses models onnxruntime openvino resnet50 minilm
uses tokens llama smollm
uses inputs python onnxruntime-wheel piper
needs backend python onnxruntime-wheel
needs verdicts cxx peers
uses python python nvtx torch
needs torch torch
uses stacks python samplers
for name in html import models tokens gate; do
    have "$(project_python)" || needs "$name" python
done
configure "$folder" -DLAPWING_BUILD_BENCHMARKS=ON -DLAPWING_BUILD_EXAMPLES=OFF
quietly compile "$folder"

# measure BENCHMARK COMMAND... keeps the worst status.
status=0
measure() {
    wants "$1" || return 0
    echo
    "${@:2}" || status=$((status > $? ? status : $?))
}

python=$(project_python) built=$folder/benchmarks torch_python=$deps/torch/bin/python
measure scopes "$built/scopes/scopes" "${cases[@]}"
measure resources "$built/resources/resources"
measure export "$built/export/export"
measure html "$python" -B benchmarks/html/pages.py "$folder"
measure import "$python" -B benchmarks/import/imports.py "$folder"
measure merge "$built/merge/merge"
measure readers "$built/readers/readers"
measure run "$built/launcher/launcher"
measure models "$python" -B benchmarks/models/run.py "$folder"
measure tokens "$python" -B benchmarks/models/tokens.py "$folder"
measure inputs "$python" -B benchmarks/models/piper_call.py "$folder"
measure backend "$python" -B benchmarks/models/backend_tests.py "$folder"
measure verdicts /usr/bin/python3 -B benchmarks/verdicts/verdicts.py "$folder"
measure gate "$python" -B benchmarks/verdicts/gate.py "$folder"
measure python "$python" -B benchmarks/python/scopes.py "$folder"
measure torch "$torch_python" -B benchmarks/pytorch/costs.py "$folder" "$torch_python"
measure stacks "$python" -B benchmarks/stacks/stack_costs.py "$folder" "$deps/py-spy/bin/py-spy"
exit "$status"
