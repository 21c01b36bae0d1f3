#!/usr/bin/env bash
# What cs344 profile advises.
# shellcheck source=../cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
folder=$root/tests/profile

# first_advice KIND [LINE]
first_advice() {
    json ".profile.advice[0] | .kind == \"$1\" and .line == ${2:-.line}"
}

test_each_kind_and_its_look_alike() {
    local kind harmless
    for kind in uncoalesced bank_conflicts atomic_contention divergence few_threads partial_warps \
        occupancy doubles spills too_much_work many_launches copies allocations overlap; do
        expect 0 profile "$folder/advice.cu" --json -- "$kind"
        first_advice "$kind" "$(line_of "<- $kind" "$folder/advice.cu" || true)"
        json '[.profile.advice[].saving_us] | . == (sort | reverse)'
    done
    expect 0 profile "$folder/advice.cu" --json -- spilled
    json '.profile | .advice[0].kind == "spills" and .kernels[0].registers == 32 and .kernels[0].spilled_bytes > 0'
    for harmless in shifted padded merged own_words whole_warps last_block full_occupancy double_data \
        in_registers not_spilled one_answer pipeline; do
        expect 0 profile "$folder/advice.cu" --json -- "$harmless"
        json ".profile.advice == [] # $harmless"
    done
}

test_a_doubling_scan_does_too_much_work() {
    expect 0 profile scan "$folder/doubling_scan.cu" --json
    first_advice too_much_work "$(line_of '<- slow' "$folder/doubling_scan.cu")"
}

test_a_pixel_count_on_32_blocks_has_too_few() {
    expect 0 profile pixel_count "$folder/block_per_image.cu" --json
    first_advice few_threads "$(line_of '<- slow' "$folder/block_per_image.cu")"
}

test_a_greyscale_in_double_precision_needs_none() {
    sed -E 's/([0-9])f \*/\1 */g' "$root/reference/greyscale/solution.cu" >doubles.cu
    expect 0 profile greyscale doubles.cu --json
    first_advice doubles "$(line_of .299 doubles.cu)"
    expect 0 profile greyscale "$root/reference/greyscale/solution.cu" --json
    json '.profile.advice == []'
}

run_test "$@"
