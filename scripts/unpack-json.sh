#!/usr/bin/env bash
# Usage: scripts/unpack-json.sh FOLDER
# Unpacks the system's own yajl and zlib development packages under FOLDER/usr, for a build that
# cannot install them. It needs no privilege, and keeps apt's lists to itself.
set -euo pipefail
mkdir -p "$1"/apt/lists/partial
cd "$1/apt"
packages=(libyajl-dev zlib1g-dev)
private=(-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")

if ! apt-get download "${packages[@]}"; then
    # The system's hooks clean and rebuild its own caches. One unreachable source fails the update,
    # and the download may still work.
    printf '#clear APT::Update;\n' >no-hooks.conf
    apt-get -c no-hooks.conf "${private[@]}" update || true
    apt-get "${private[@]}" download "${packages[@]}"
fi
for package in ./*.deb; do dpkg -x "$package" ..; done
cd ..
rm -r apt
# The shared libraries are in other packages, so the static ones are linked.
find usr -name '*.so' -delete
