#!/usr/bin/env bash
# Usage: scripts/lint.sh COMPILE_DATABASE_FOLDER | --fix
# Runs every linter, or with --fix the formatters.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

folders=(adapters benchmarks cli examples include scripts src tests)
mapfile -t c_files < <(find "${folders[@]}" -type f -regex '.*\.\(c\|h\|cpp\|hpp\)' | sort)
mapfile -t typed_python < <(find "${folders[@]}" -name '*.py' -not -path 'tests/*' | sort)
python=$(project_python)
[[ $python != */* ]] || PATH=$(dirname "$python"):$PATH

# with TOOL ARGUMENT... runs a tool, or names it as missing.
with() {
    if have "$1"; then "$@"; else skip "$1"; fi
}

# The sources that the build compiles, and the programs that tests compile for themselves, whose
# flags clang-tidy infers from their neighbours. Largest first, so that the cores finish together.
tidy() {
    local database=$1 file sources=() status=0
    have "$clang_tidy" || { skip "$clang_tidy"; return; }
    for file in "${c_files[@]}"; do
        [[ $file == *.c || $file == *.cpp ]] || continue
        if [[ $file == tests/cli/* ]] || grep -qF "/$file\"" "$database/compile_commands.json"; then
            sources+=("$file")
        else
            skip "clang-tidy on $file, which this build leaves out" || status=1
        fi
    done
    export -f quietly note
    stat -c '%s %n' "${sources[@]}" | sort -rn | cut -d' ' -f2- |
        xargs -d '\n' -n 1 -P "$jobs" bash -c 'quietly "$@"' - "$clang_tidy" --quiet -p "$database" &&
        return "$status"
}

if [ "${1:?give a build folder, or --fix}" = --fix ]; then
    with "$clang_format" -i "${c_files[@]}"
    with ruff check --quiet --select I --fix "${folders[@]}"
    with ruff format --quiet "${folders[@]}"
    exit
fi

status=0
with "$clang_format" --dry-run --Werror "${c_files[@]}" || status=1
with shellcheck --external-sources .ci/run scripts/*.sh || status=1
with ruff check --quiet "${folders[@]}" || status=1
with ruff format --quiet --diff "${folders[@]}" || status=1
with mypy --no-error-summary "${typed_python[@]}" || status=1
tidy "$1" || status=1
exit "$status"
