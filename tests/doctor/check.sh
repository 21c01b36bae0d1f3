#!/usr/bin/env bash
# Shows cs344 doctor a machine with one thing wrong: check.sh CHECK CS344 STAND_IN_DRIVER_FOLDER
set -euo pipefail
cs344=$2
with_driver=LD_LIBRARY_PATH=$3${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# examine STATUS SETTING...
examine() {
    local status=0
    env "${@:2}" "$cs344" doctor "${options[@]}" >"$work/report" || status=$?
    cat "$work/report"
    [[ $status == "$1" ]] || { echo "FAILED: the exit code is $status" && exit 1; }
}

says() {
    grep -qE -- "$1" "$work/report" || { echo "FAILED: it does not say: $1" && exit 1; }
}

no_nvcc() {
    examine 3 CS344_NVCC="$work/nvcc"
    says '^problem +toolkit +cannot find nvcc'
    says 'The simulator cannot be used'
}

old_driver() {
    examine 0 "$with_driver" DRIVER_VERSION=11080 CARD_MAJOR=8
    says '^problem +driver .*supports CUDA 11.8.*error 35'
    says 'fix: update the NVIDIA driver'
    says '^ok +kernel +ran in the simulator'
    says 'The simulator can be used\.'
}

old_card() {
    options=(--json)
    examine 0 "$with_driver" DRIVER_VERSION=99000 CARD_MAJOR=3
    jq -e '.simulator and .gpus == 0 and (.checks[] | select(.subject == "GPU")
        | .state == "problem" and (.text | test("no longer supports the Test Card 0")))' "$work/report"
}

# The stand-in cannot run anything, so this gets as far as a GPU worker that links and starts.
broken_driver() {
    examine 0 "$with_driver" DRIVER_VERSION=99000 CARD_MAJOR=8
    says '^ok +GPU +0: Test Card 0, compute capability 8.0'
    says '^problem +kernel +on GPU 0, the GPU could not'
    says 'The simulator can be used\.'
}

rejected_compiler() {
    printf '#!/bin/sh\nexec g++ -w -U__GNUC__ -D__GNUC__=99 "$@"\n' >"$work/g++-99"
    chmod +x "$work/g++-99"
    examine 3 NVCC_PREPEND_FLAGS="-ccbin $work/g++-99"
    says '^problem +host compiler +CUDA .* rejects g\+\+ 99'
    says "export NVCC_PREPEND_FLAGS='-ccbin g\+\+-[0-9]+'"
    says 'The simulator cannot be used'
}

foreign_headers() {
    echo '#define CUDART_VERSION  11020' >"$work/cuda_runtime_api.h"
    examine 0 CPATH="$work" CUDA_VISIBLE_DEVICES=
    says "^problem +headers +$work has the headers of CUDA 11.2"
    says 'out of CPATH'
}

# The helper for pictures ends at once, and on one processor that is before it has been written to.
broken_opencv() {
    local built
    built=$(dirname "$cs344")/..
    cp -r "$built"/{bin,lib,share} "$work"
    ln -sf /bin/false "$work/lib/cs344/picture_codec"
    cs344=$work/bin/cs344
    examine 0 CUDA_VISIBLE_DEVICES= chrt --idle 0 taskset --cpu-list "$(cut -d' ' -f39 /proc/self/stat)"
    says '^problem +OpenCV'
}

options=()
"$1"
