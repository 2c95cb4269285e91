#!/usr/bin/env bash
# Usage: scripts/unpack-packages.sh FOLDER PACKAGE...
# Unpacks the system's own development packages under FOLDER/usr, for a build that cannot install
# them. It needs no privilege, and keeps apt's lists to itself.
set -euo pipefail
mkdir -p "$1"/apt/lists/partial
cd "$1/apt"
shift
apt=(apt-get)

if ! apt-get download "$@"; then
    # The system's hooks clean and rebuild its own caches. One unreachable source fails the update,
    # and the download may still work.
    apt+=(-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
    printf '#clear APT::Update;\n' >no-hooks.conf
    "${apt[@]}" -c no-hooks.conf update || true
    "${apt[@]}" download "$@"
fi
# The packages of elfutils' shared libraries have other names in other releases.
mapfile -t shared < <(for package in ./*.deb; do dpkg-deb --field "$package" Depends; done |
    grep -oE '\blib(dw|elf)1[a-z0-9]*')
[ ${#shared[@]} = 0 ] || "${apt[@]}" download "${shared[@]}"

for package in ./*.deb; do dpkg -x "$package" ..; done
cd ..
rm -r apt
# The other shared libraries were not fetched, so the static ones are linked.
find usr -name '*.so' ! -name 'libdw*' ! -name 'libelf*' -delete
