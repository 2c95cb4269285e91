#!/usr/bin/env bash
# Usage: scripts/lint.sh COMPILE_DATABASE_FOLDER | --fix
# Runs every linter, or with --fix the formatters.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

folders=(adapters benchmarks cli examples include packaging python scripts src tests worker)
mapfile -t c_files < <(find "${folders[@]}" -type f -regex '.*\.\(c\|h\|cpp\|hpp\)' | sort)
mapfile -t typed_python < <(find "${folders[@]}" -name '*.py' -not -path 'tests/*' | sort)
mapfile -t typescript < <(find "${folders[@]}" -name '*.ts' | sort)
mapfile -t modules < <(find web -name '*.js' | sort)
python=$(project_python)
[[ $python != */* ]] || PATH=$(dirname "$python"):$PATH
PATH=$deps/deno/bin:$PATH
export DENO_NO_UPDATE_CHECK=1

# with TOOL ARGUMENT... runs a tool, or names it as missing.
with() {
    have "$1" || { skip "$1"; return; }
    if [[ $2 =~ ^[a-z]+$ ]]; then echo "$1 $2"; else echo "$1"; fi
    "$@"
}

# tidy_file TOOL DATABASE SHARED_HASH FILE PROGRESS. clang-tidy is slow, so a pass is remembered until
# the file, any header, the flags or the checks change.
# shellcheck disable=SC2317  # xargs calls it.
tidy_file() {
    local passed flags=(-p "$2")
    [[ $4 != */windows/* && $4 != tests/torch/* ]] || flags=() # Its folder has a compile_flags.txt.
    [[ $4 != tests/cli/* ]] || flags+=("--extra-arg=-I$PWD/include") # Its neighbour may lack that.
    echo "$5"
    passed=$2/tidy/$({ echo "$3 $4" && cat "$4"; } | sha256sum | cut -c1-32)
    [ -e "$passed" ] || { quietly "$1" --quiet "${flags[@]}" "$4" && touch "$passed"; }
}

# Checks the sources that the build compiles, and the programs that tests compile for themselves,
# whose flags clang-tidy infers from their neighbours.
tidy() {
    local database=$1 file number=0 shared sources=() status=0
    have "$clang_tidy" || { skip "$clang_tidy"; return; }
    [ -e "$mingw_headers" ] || skip "clang-tidy on the Windows sources, which needs MinGW" || status=1
    for file in "${c_files[@]}"; do
        [[ $file == *.c || $file == *.cpp ]] || continue
        if [[ $file == */windows/* ]]; then
            [ ! -e "$mingw_headers" ] || sources+=("$file")
        elif [[ $file == tests/torch/* && -e $deps/torch-old/.complete ]]; then
            sources+=("$file")
        elif [[ $file == tests/cli/* || $file == tests/symbols/subject.* || $file == */absent.c ]] ||
            grep -qF "/$file\"" "$database/compile_commands.json"; then
            sources+=("$file")
        else
            skip "clang-tidy on $file, which this build leaves out" || status=1
        fi
    done
    shared=$(find .clang-tidy "$database/compile_commands.json" "${folders[@]}" -type f \
        -regex '.*\(\.\(h\|hpp\|inc\|clang-tidy\)\|/compile_\(commands.json\|flags.txt\)\)' -exec cat {} + |
        sha256sum)
    mkdir -p "$database/tidy"
    export -f tidy_file quietly note
    for file in "${sources[@]}"; do printf '%s\0' "$file" "[$((++number))/${#sources[@]}]"; done |
        xargs -0 -n 2 -P "$jobs" bash -c 'tidy_file "$@"' - "$clang_tidy" "$database" "$shared" |
        in_tenths "$clang_tidy" && return "$status"
}

if [ "${1:?give a build folder, or --fix}" = --fix ]; then
    with "$clang_format" -i "${c_files[@]}"
    with ruff check --quiet --select I --fix "${folders[@]}"
    with ruff format --quiet "${folders[@]}"
    with deno fmt --quiet "${typescript[@]}"
    with deno fmt --quiet --config web/deno.json web
    exit
fi

status=0
with "$clang_format" --dry-run --Werror "${c_files[@]}" || status=1
with shellcheck --external-sources .ci/run scripts/*.sh benchmarks/*/*.sh || status=1
with ruff check --quiet "${folders[@]}" || status=1
with ruff format --quiet --diff "${folders[@]}" || status=1
with mypy --no-error-summary "${typed_python[@]}" || status=1
with deno fmt --quiet --check "${typescript[@]}" || status=1
with deno lint --quiet "${typescript[@]}" || status=1
with deno check --quiet "${typescript[@]}" || status=1
with deno fmt --quiet --config web/deno.json --check web || status=1
with deno lint --quiet --config web/deno.json web || status=1
with deno check --quiet --config web/deno.json "${modules[@]}" || status=1
tidy "$1" || status=1
exit "$status"
