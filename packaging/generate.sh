#!/bin/sh
# Usage: packaging/generate.sh LAPWING VERSION
# Writes the man page and the shells' completions into the current folder, from the command's help.
set -eu
here=$(dirname "$0")
lapwing=$1 version=$2

"$lapwing" --help >help.txt
commands=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' help.txt)
for command in $commands; do
    # A command that this build lacks has no help.
    "$lapwing" "$command" --help >>help.txt 2>/dev/null || true
done

write() {
    LC_ALL=C awk -f "$here/help.awk" -f "$here/$1.awk" -v template="$here/$1.in" \
        -v choices_file="$here/choices.txt" -v version="$version" help.txt >"$2"
}
write man lapwing.1
write bash lapwing.bash
write zsh _lapwing
write fish lapwing.fish
