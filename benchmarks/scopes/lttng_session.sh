#!/usr/bin/env bash
# Usage: isolated.sh lttng_session.sh TOOLS COMMAND...
# Records a command's events into LAPWING_OUTPUT, with the lttng-tools that are unpacked in TOOLS.
# Fails if any was discarded.
set -eu
tools=$1 trace=$LAPWING_OUTPUT/lttng
shift
export LTTNG_HOME=/run
consumer=("$tools"/usr/lib/*/lttng/libexec/lttng-consumerd)
lttng() { "$tools/usr/bin/lttng" --no-sessiond "$@"; }

"$tools/usr/bin/lttng-sessiond" --background --no-kernel --quiet --consumerd64-path "${consumer[0]}" >&2
trap 'kill "$(cat /run/lttng/lttng-sessiond.pid)"' EXIT
{
    lttng create bench --output "$trace"
    lttng enable-channel --userspace --subbuf-size 4M --num-subbuf 8 scopes
    lttng enable-event --userspace --channel scopes 'bench:*'
    lttng start
} >/dev/null
"$@"
lttng stop >/dev/null
if [[ $(lttng list bench) != *'Discarded events: 0'* ]]; then
    echo 'LTTng discarded events' >&2
    exit 2
fi
if [ -z "$(find "$trace" -name 'scopes_*' -size +64k)" ]; then
    echo "LTTng's consumer wrote no trace" >&2
    exit 2
fi
