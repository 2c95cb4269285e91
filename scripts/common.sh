# shellcheck shell=bash
# Sourced by the other scripts. Moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
deps=$PWD/.deps

note() { printf '%s\n' "$*" >&2; }

have() { command -v "$1" >/dev/null; }

# Runs a command and shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1 </dev/null) || status=$?
    [ "$status" = 0 ] || note "$output"
    return "$status"
}

# Reports a check that cannot run. In CI that is a failure.
skip() {
    if [ -n "${CI:-}" ]; then
        note "missing in CI: $*"
        exit 1
    fi
    note "skipped: $*"
}

# The interpreter for the tests and linters: the user's choice, else ours, else the system's.
project_python() {
    if [ -n "${PYTHON:-}" ]; then
        echo "$PYTHON"
    elif [ -e "$deps/python/.complete" ]; then
        echo "$deps/python/bin/python"
    elif /usr/bin/python3 -c 'import pytest' 2>/dev/null; then
        echo /usr/bin/python3
    else
        echo python3
    fi
}
