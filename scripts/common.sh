# shellcheck shell=bash
# Sourced by the other scripts. Moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
deps=$PWD/.deps
build=${BUILD:-build}
jobs=${JOBS:-$(nproc)}

# CMake's makefiles are not part of the make that started us.
unset MAKEFLAGS MAKELEVEL MFLAGS

# Other versions of these two disagree about the same code.
clang_format=${CLANG_FORMAT:-clang-format-14}
clang_tidy=${CLANG_TIDY:-clang-tidy-14}
mingw_headers=/usr/x86_64-w64-mingw32/include
export build clang_format clang_tidy mingw_headers

note() { printf '%s\n' "$*" >&2; }

have() { command -v "$1" >/dev/null; }

have_header() { echo "#include <$1>" | ${CC:-cc} -E - >/dev/null 2>&1; }

have_libfuzzer() {
    have clang && compgen -G "$(clang -print-resource-dir)/lib/*/libclang_rt.fuzzer*" >/dev/null
}

# Runs a command and shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1 </dev/null) || status=$?
    [ "$status" = 0 ] || note "$output"
    return "$status"
}

# Names a check that cannot run. In CI that is a failure.
skip() {
    if [ -n "${CI:-}" ]; then
        note "missing in CI: $*"
        return 1
    fi
    note "skipped: $*"
}

# The mark tells make clean that the folder holds nothing of the user's.
claim_build_folder() {
    [ -n "$(ls -A "$build" 2>/dev/null)" ] || { mkdir -p "$build" && touch "$build/.lapwing-build"; }
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    local folder=$1 extra
    shift
    claim_build_folder
    read -ra extra <<<"${CMAKE_FLAGS:-}"
    quietly cmake -S . -B "$folder" "$@" "${extra[@]}"
}

# compile FOLDER [BUILD_OPTION...]
compile() { cmake --build "$@" --parallel "$jobs"; }

minutes_since() { printf '%d:%02d' $(((SECONDS - $1) / 60)) $(((SECONDS - $1) % 60)); }

# in_tenths TITLE filters lines that start with [ 42%] or [21/50] down to one for each tenth of the
# work. Other lines, such as errors, pass.
in_tenths() {
    local line tenths shown=0 start=$SECONDS
    while IFS= read -r line; do
        if [[ $line =~ ^\[\ *([0-9]+)(%|/([0-9]+))\] ]]; then
            tenths=$((BASH_REMATCH[1] * 10 / ${BASH_REMATCH[3]:-100}))
            [ "$tenths" -gt "$shown" ] || continue
            shown=$tenths
            printf '%s %3d%%  %s\n' "$1" $((tenths * 10)) "$(minutes_since "$start")"
        else
            printf '%s\n' "$line"
        fi
    done
}

compile_briefly() { compile "$@" 2>&1 </dev/null | in_tenths compiling; }

# run_each PREFIX NAME... calls each function PREFIX_NAME, though an earlier one failed, and ends with
# a table of their results and times.
run_each() {
    local prefix=$1 name start result number=0 rows=() failed=()
    shift
    for name in "$@"; do
        echo "== $name ($((++number)) of $#)"
        start=$SECONDS result=passed
        "${prefix}_$name" || { result=FAILED && failed+=("$name"); }
        rows+=("$(printf '%-8s %s %6s' "$name" "$result" "$(minutes_since "$start")")")
        printf '== %s %s in %s\n\n' "$name" "$result" "$(minutes_since "$start")"
    done
    [ $# = 1 ] || printf '%s\n' "${rows[@]}" "$(printf '%-15s %6s' total "$(minutes_since 0)")"
    [ ${#failed[@]} = 0 ] || { note "Failed: ${failed[*]}" && return 1; }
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
