#!/usr/bin/env bash
# Usage: isolated.sh COMMAND...
# Runs a command with only loopback for a network, and with a /run and a /dev/shm of its own.
# No process that it starts can outlive it.
set -eu
options=(--net --mount --pid --fork --kill-child)
[ "$(id -u)" = 0 ] || options+=(--map-root-user)
PATH=$PATH:/usr/sbin:/sbin exec unshare "${options[@]}" sh -ec '
    ip link set lo up
    mount -n -t tmpfs tmpfs /run
    mount -n -t tmpfs tmpfs /dev/shm
    "$@"' - "$@"
