#!/usr/bin/env bash
# Usage: scripts/test-gpu.sh
# Checks Lapwing on this machine's GPU. It fetches nothing. The exit status is 1 if a check failed,
# and 2 if none could run.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

nvcc=${NVCC:-$(command -v nvcc || echo "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc")}
if ! have "$nvcc"; then
    note "Nothing was checked, because there is no nvcc. Install the CUDA toolkit, or set NVCC."
    exit 2
fi

folder=$build/gpu
configure "$folder" -DLAPWING_BUILD_EXAMPLES=OFF
quietly cmake --build "$folder" --parallel "$jobs" --target lapwing_command
folder=$(cd "$folder" && pwd)

# Code for the card itself runs even where the driver is older than the toolkit.
architecture=()
capability=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sort -u) || true
if [[ $capability =~ ^[0-9]+\.[0-9]$ && $("$nvcc" --list-gpu-code) == *"sm_${capability/./}"* ]]; then
    architecture=("-arch=sm_${capability/./}")
fi
${CC:-cc} -std=c11 -D_GNU_SOURCE -O2 -Iinclude -c tests/gpu/hardware.c -o "$folder/hardware.o"
quietly "$nvcc" "${architecture[@]}" tests/gpu/load.cu "$folder/hardware.o" "$folder"/lib/liblapwing.a \
    -o "$folder/hardware" -lpthread -ldl -lm

rm -rf "$folder/recording"
cd "$folder"
unset LAPWING_ENABLE LAPWING_OUTPUT LAPWING_TIMELINE
exec ./hardware bin/lapwing
