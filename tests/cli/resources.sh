#!/usr/bin/env bash
# What ptxas says of a kernel reaches the simulator, however the program is built.
source "$(dirname "$0")/harness.sh"

heavy=$programs/registers.cu

test_registers_limit_a_block() {
    expect 1 check "$heavy" -rdc=true --json
    first_finding launch_failure "$(line_of '// launches' "$heavy")"
    json '.findings[0].message | contains("registers")'
    expect 0 check "$heavy" -rdc=true -- as-it-says
    prints "above 64"
}

test_the_compiler_can_be_held_to_fewer() {
    expect 0 check "$heavy" -maxrregcount=64
    prints "within 64"
    echo '#define BOUNDS __launch_bounds__(1024)' | cat - "$heavy" >bounded.cu
    expect 0 check bounded.cu
    prints "within 64"
}

# Its own device code is not optimised, and would keep the sums in local memory.
test_cs344_nvcc_goes_by_the_optimised_code() {
    CS344=$CS344-nvcc expect 0 -c "$heavy" -o heavy.o
    CS344=$CS344-nvcc expect 0 heavy.o -o heavy
    CS344=./heavy expect 1
    reports "registers"
    CS344=./heavy expect 0 as-it-says
}

test_a_submission_is_held_to_its_registers() {
    expect 1 grade nan_check "$submissions/many_registers.cu" --case tiny --json
    first_finding launch_failure "$(line_of '// launches' "$submissions/many_registers.cu")"
    json '.findings[0].message | contains("registers")'
}

test_recursion_is_held_to_its_stack() {
    expect 0 check "$programs/recursion.cu" -- 20 1024
    expect 1 check "$programs/recursion.cu" -- 500 1024
    reports "overflowed its stack"
    expect 0 check "$programs/recursion.cu" -- 500 32768
}

run_test "$@"
