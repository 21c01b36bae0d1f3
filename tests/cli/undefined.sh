#!/usr/bin/env bash
# Undefined values that reach the host, and overruns of local arrays that need a second run.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

message_has() {
    json ".findings[0].message | contains(\"$1\")"
}

test_garbage_on_the_host() {
    local file=$programs/garbage_on_the_host.cu way
    for way in harmless fetches_tail; do
        expect 0 check "$file" --json -- $way
        json '[.findings[] | [.kind, .severity]] == [["uninitialized_read", "warning"]]'
    done
    for way in reads_result reads_total; do
        expect 1 check "$file" --json -- $way
        first_finding uninitialized_read "$(line_of 'void add_one' "$file")"
        message_has "a result that the host reads"
    done
    for way in returns_1 asserts_on_copy; do
        expect 1 check "$file" --json -- $way
        first_finding uninitialized_read "$(line_of cudaMemcpy "$file")"
    done
    expect 1 check "$file" --json -- asserts_on_managed
    first_finding uninitialized_read "$(line_of "the host's read" "$file")"
    expect 1 check "$file" --json -DUNSET_VARIABLE -- asserts_on_variable
    json '[.findings[].kind] == ["uninitialized_read", "crash"]'
    expect 1 check "$file" --json -- asserts_on_something_else
    json '[.findings[] | [.kind, .severity]] == [["crash", "error"], ["uninitialized_read", "warning"]]'
}

test_local_arrays() {
    local file=$programs/local_arrays.cu
    expect 0 check "$file" --json -- inside
    json '.findings == []'
    expect 1 check "$file" --json -- padding
    first_finding out_of_bounds "$(line_of 'seen[at] = ' "$file")"
    message_has 'seen[5]` is past the end of its 5 elements'
    expect 1 check "$file" --json -- registers
    first_finding out_of_bounds "$(line_of 'squares[i][0] = ' "$file")"
    message_has 'squares[4][0]`'
}

test_garbage_in_a_submission() {
    local file=$submissions/garbage_in_output.cu
    expect 1 grade greyscale "$file" --case tiny --json
    first_finding uninitialized_read "$(line_of 'cudaMalloc' "$file")"
    json 'any(.findings[]; .kind == "mismatch" and .output.unwritten == 0)'
    omits "never written"
}

test_unset_variable_in_a_submission() {
    sed 's/float channels.*/float sum;/; /for (int c/,/channels\[c\]/d; s/= .299f.*/= sum;/' \
        "$submissions/local_array.cu" >unset.cu
    expect 1 grade greyscale unset.cu --case tiny --json
    first_finding uninitialized_read "$(line_of '= sum;' unset.cu)"
    omits "never written"
}

test_local_array_in_a_submission() {
    local file=$submissions/local_array.cu
    expect 1 grade greyscale "$file" --case tiny --json
    first_finding out_of_bounds "$(line_of 'channels[c] = ' "$file")"
    message_has 'channels[3]`'
}

run_test "$1"
