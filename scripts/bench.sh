#!/usr/bin/env bash
# Usage: scripts/bench.sh [CASE...]
# Runs the named scope cases, `resources`, `export`, `html`, `import`, `merge`, `readers`, `run`,
# `models`, `tokens`, `inputs`, `backend`, `verdicts`, `gate`, `python`, `torch`,
# `stacks`, or everything.
# Exits with 1 if a target is missed.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

folder=$build/bench
cases=() run_scopes='' run_resources='' run_export='' run_launcher='' run_models='' run_verdicts=''
run_merge='' run_import='' run_html='' run_readers='' run_gate='' run_python='' run_torch=''
run_stacks='' run_tokens='' run_inputs='' run_backend=''
for name in "$@"; do
    case $name in
    resources) run_resources=yes ;;
    export) run_export=yes ;;
    html) run_html=yes ;;
    import) run_import=yes ;;
    merge) run_merge=yes ;;
    readers) run_readers=yes ;;
    run) run_launcher=yes ;;
    models) run_models=yes ;;
    tokens) run_tokens=yes ;;
    inputs) run_inputs=yes ;;
    backend) run_backend=yes ;;
    verdicts) run_verdicts=yes ;;
    gate) run_gate=yes ;;
    python) run_python=yes ;;
    torch) run_torch=yes ;;
    stacks) run_stacks=yes ;;
    *) run_scopes=yes cases+=("$name") ;;
    esac
done
[ $# -gt 0 ] || run_scopes=yes run_resources=yes run_export=yes run_merge=yes run_import=yes \
    run_readers=yes run_html=yes run_launcher=yes run_models=yes run_verdicts=yes run_gate=yes \
    run_python=yes run_torch=yes run_stacks=yes run_tokens=yes run_inputs=yes run_backend=yes

# The benchmarks name what they have to skip.
scripts/deps.sh toolchain
scripts/deps.sh elfutils || true
[ -z "$run_scopes" ] || scripts/deps.sh cxx tracy nvtx || true
[ -z "$run_import" ] || scripts/deps.sh json
[ -z "$run_models" ] || scripts/deps.sh onnxruntime openvino resnet50 minilm || true
[ -z "$run_tokens" ] || scripts/deps.sh llama smollm || true
[ -z "$run_inputs" ] || scripts/deps.sh python onnxruntime-wheel piper || true
if [ -n "$run_backend" ] && ! scripts/deps.sh python onnxruntime-wheel; then
    [ -z "${CI:-}" ] || exit 2
    note "Skipping backend, which needs the onnx and onnxruntime packages."
    run_backend=''
fi
if [ -n "$run_verdicts" ] && ! scripts/deps.sh cxx peers; then
    [ -z "${CI:-}" ] || exit 2
    note "Skipping verdicts, which needs hyperfine, Google Benchmark and SciPy."
    run_verdicts=''
fi
if [ -n "$run_html" ] && ! scripts/deps.sh chromium; then
    [ -z "${CI:-}" ] || exit 2
    note "Skipping html, which needs Chromium."
    run_html=''
fi
[ -z "$run_python" ] || scripts/deps.sh python nvtx torch || true
if [ -n "$run_torch" ] && ! scripts/deps.sh torch; then
    [ -z "${CI:-}" ] || exit 2
    note "Skipping torch, which needs PyTorch."
    run_torch=''
fi
[ -z "$run_stacks" ] || scripts/deps.sh python samplers || true
configure "$folder" -DLAPWING_BUILD_BENCHMARKS=ON -DLAPWING_BUILD_EXAMPLES=OFF
quietly compile "$folder"

status=0
if [ -n "$run_scopes" ]; then
    "$folder/benchmarks/scopes/scopes" "${cases[@]}" || status=$?
fi
if [ -n "$run_resources" ]; then
    echo
    "$folder/benchmarks/resources/resources" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_export" ]; then
    echo
    "$folder/benchmarks/export/export" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_html" ]; then
    echo
    have "$(project_python)" || scripts/deps.sh python
    "$(project_python)" -B benchmarks/html/pages.py "$folder" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_import" ]; then
    echo
    have "$(project_python)" || scripts/deps.sh python
    "$(project_python)" -B benchmarks/import/imports.py "$folder" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_merge" ]; then
    echo
    "$folder/benchmarks/merge/merge" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_readers" ]; then
    echo
    "$folder/benchmarks/readers/readers" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_launcher" ]; then
    echo
    "$folder/benchmarks/launcher/launcher" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_models" ]; then
    echo
    have "$(project_python)" || scripts/deps.sh python
    "$(project_python)" benchmarks/models/run.py "$folder" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_tokens" ]; then
    echo
    have "$(project_python)" || scripts/deps.sh python
    "$(project_python)" -B benchmarks/tokens/tokens.py "$folder" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_inputs" ]; then
    echo
    "$(project_python)" -B benchmarks/inputs/piper_call.py "$folder" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_backend" ]; then
    echo
    "$(project_python)" -B benchmarks/backend/backend_tests.py "$folder" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_verdicts" ]; then
    echo
    /usr/bin/python3 -B benchmarks/verdicts/verdicts.py "$folder" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_gate" ]; then
    echo
    have "$(project_python)" || scripts/deps.sh python
    "$(project_python)" -B benchmarks/verdicts/gate.py "$folder" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_python" ]; then
    echo
    "$(project_python)" -B benchmarks/python/scopes.py "$folder" || status=$((status > $? ? status : $?))
fi
if [ -n "$run_torch" ]; then
    echo
    "$deps/torch/bin/python" -B benchmarks/pytorch/costs.py "$folder" "$deps/torch/bin/python" ||
        status=$((status > $? ? status : $?))
fi
if [ -n "$run_stacks" ]; then
    echo
    "$(project_python)" -B benchmarks/stacks/stack_costs.py "$folder" "$deps/py-spy/bin/py-spy" ||
        status=$((status > $? ? status : $?))
fi
exit "$status"
