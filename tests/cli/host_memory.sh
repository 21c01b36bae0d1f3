#!/usr/bin/env bash
# Mistakes with host memory are found however the program was built, and nothing else changes.
source "$(dirname "$0")/harness.sh"

nvcc=$CS344-nvcc
file=$programs/host_memory.cu

# finds PROGRAM NAME: the only finding is the one that the name's mark describes.
finds() {
    local line kind text severity=error status=1
    line=$(line_of "// <- $2 " "$file")
    read -r kind text < <(sed -n "${line}s|.*// <- $2 ||p" "$file")
    [[ $kind != warning ]] || severity=warning kind=wrong_free status=0
    CS344=$1 expect $status "$2"
    grep -q "host_memory.cu:$line: $severity: .*\[$kind\]" "$scratch/err" || fail "$2 is not found"
    sed -i 's|// <- .*||' "$scratch/err"
    reports "$text"
    [[ $2 == goes_on ]] || reports "SUMMARY: cs344: 1 $severity in"
}

is_silent() {
    CS344=$1 expect 0 "${@:2}"
    prints "the end"
    [[ ! -s $scratch/err ]] || fail "a right run is not silent"
}

test_every_mistake() {
    local name
    "$nvcc" -w -std=c++20 "$file" -o program
    is_silent ./program
    for name in $(sed -n 's|.*// <- \([a-z_]*\) .*|\1|p' "$file"); do
        finds ./program "$name"
    done
    [[ $(ls -A) == program ]] || fail "files were left behind"
    CS344_FAST=1 is_silent ./program from_new
    (ulimit -s unlimited && finds ./program to_heap)
    (ulimit -v 8000000 && CS344=./program expect 3 && complains "ulimit -v")
}

run_test "$@"
