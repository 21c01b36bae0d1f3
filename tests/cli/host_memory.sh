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
    [[ $kind != crash ]] || status=139
    CS344=$1 expect $status "$2"
    grep -q "host_memory.cu:$line: $severity: .*\[$kind\]" "$scratch/err" || fail "$2 is not found"
    sed -i 's|// <- .*||' "$scratch/err"
    reports "$text"
    [[ $2 == goes_on ]] || grep -qE "SUMMARY: cs344: (no errors and )?1 $severity in" "$scratch/err" ||
        fail "$2 has other findings"
}

is_silent() {
    CS344=$1 expect 0 "${@:2}"
    prints "the end"
    [[ ! -s $scratch/err ]] || fail "a right run is not silent"
}

test_every_mistake() {
    local name names
    ulimit -Ss 8192
    "$nvcc" -w -std=c++20 "$file" -o program
    is_silent ./program
    mapfile -t names < <(sed -n 's|.*// <- \([a-z_]*\) .*|\1|p' "$file")
    for name in "${names[@]}"; do
        finds ./program "$name"
    done
    [[ $(ls -A) == program ]] || fail "files were left behind"
    CS344_FAST=1 is_silent ./program from_new
    CS344_FAST=1 is_silent ./program
    (ulimit -Ss hard && finds ./program to_heap)
    (ulimit -v 8000000 && CS344=./program expect 3 && complains "ulimit -v")
}

# g++ knows nothing of AddressSanitizer, and neither does a program that loads a library later.
test_linked_by_others() {
    "$nvcc" -w -std=c++20 -O2 -Xcompiler -fPIC -Dmain=run -c "$file"
    g++ -shared host_memory.o -o libchecked.so
    echo 'int run(int, char **); int main(int count, char **words) { return run(count, words); }' >main.cpp
    g++ main.cpp host_memory.o -o whole
    g++ main.cpp "$PWD/libchecked.so" -o dynamic
    for program in ./whole ./dynamic; do
        is_silent $program
        finds $program to_stack
        finds $program to_heap
        finds $program delete_pinned
    done
    cat >loader.cpp <<'END'
#include <cstdio>
#include <dlfcn.h>
int main(int count, char **words)
{
    puts("started"), fflush(stdout);
    void *run = dlsym(dlopen("./libchecked.so", RTLD_NOW), "_Z3runiPPc");
    return ((int (*)(int, char **))run)(count, words);
}
END
    g++ loader.cpp -o loader
    is_silent ./loader
    [[ $(grep -c started "$scratch/out") == 1 ]] || fail "it was started twice"
}

test_graded() {
    local submission=$submissions/host_mistakes.cu
    expect 1 grade statistics "$submission" --case tiny --json
    json '[.findings[] | select(.kind != "mismatch") | .kind] == ["out_of_bounds", "out_of_bounds", "wrong_free"]'
    first_finding out_of_bounds "$(line_of '// one too many' "$submission")"
    json '.findings[1].message | test("its destination, .mean., which has 4 bytes")'
}

test_addresses_are_limited() {
    ulimit -v 8000000
    expect 0 check "$root/tests/programs/hello.cu" --json
    json '.notes[0] | test("Host memory is not checked.*ulimit -v")'
}

test_a_race_is_found_on_a_page_that_the_host_is_at_work_in() {
    local memory
    expect 0 check "$programs/halves.cu"
    for memory in pinned registered; do
        expect 1 check "$programs/halves.cu" --json -- $memory
        first_finding race "$(line_of '// reads' "$programs/halves.cu")"
    done
}

run_test "$@"
