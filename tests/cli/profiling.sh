#!/usr/bin/env bash
# cs344 profile, and the note that points to it.
source "$(dirname "$0")/harness.sh"

slow=$root/tests/profile

test_counts_are_those_of_nsight_compute() {
    cp -r "$root/problem_sets/nan_check" .
    sed -i 's/^\[set\]/&\ncard = 8.0/' nan_check/set.ini
    expect 0 profile ./nan_check "$slow/patterns.cu" --case tiny --json
    jq -r 'def total(what; field): [.lines[] | select(.activity == what) | field] | add // 0;
           .profile.kernels[] | [.name,
               total("global_load"; .sectors), total("global_store"; .sectors),
               total("shared_load"; .conflicts), total("shared_store"; .conflicts),
               total("shared_load"; .passes), total("shared_store"; .passes)] | @tsv' \
        "$scratch/out" >counts.tsv
    # Nsight Compute does not count the passes of an asynchronous copy among those of stores.
    sed -i '/^async_copy/s/[0-9]*$/-/' counts.tsv
    tail -n +2 "$slow/nsight.tsv" | diff - counts.tsv || fail "the counts differ"

    # In each of 8 blocks, one warp divides at 5 of the 8 steps, and once more at the end.
    json '[.profile.kernels[] | select(.name == "interleaved_sum") | .lines[].divergent] | add == 48'
    json ".profile.host[] | select(.activity == \"copy_to_host\") | .times == 32 and .bytes == 128
          and .line == $(line_of cudaMemcpyDeviceToHost "$slow/patterns.cu")"
}

test_one_thread_per_row_is_uncoalesced() {
    cp "$slow/thread_per_row.cu" rows.cu
    expect 0 profile pixel_count rows.cu
    prints "12,441,600 sectors, 3% of their bytes used"
    prints "1. rows.cu:$(line_of '<- slow' rows.cu): uncoalesced load"
    prints "720 bytes apart"
}

test_grade_points_a_slow_histogram_to_profile() {
    cp "$slow/global_atomics.cu" "my histogram.cu"
    expect 0 grade histogram "my histogram.cu" --case course
    prints "Correct, but slow: atomics"
    prints "cs344 profile histogram 'my histogram.cu'"

    expect 0 profile histogram "my histogram.cu" --case same_bin --json
    json '.profile.kernels[0].lines[] | select(.activity == "global_atomic") | .busiest_word == 102400'
    json ".profile.advice[0] | .kind == \"atomic_contention\"
          and .line == $(line_of '<- slow' "my histogram.cu")"

    expect 0 grade histogram "$root/reference/histogram/solution.cu" --case course
    omits "slow"
}

test_only_a_correct_file_is_profiled() {
    expect 1 profile histogram "$root/problem_sets/histogram/student_func.cu" --case tiny
    prints "[mismatch]"
    prints "There is a profile once this case passes."
    expect 1 profile histogram "$root/problem_sets/histogram/student_func.cu" --case tiny --json
    json '.verdict == "fail" and .profile == null'
    expect 2 profile histogram "$slow/global_atomics.cu" --case scale
    complains "too large to simulate"
}

run_test "$@"
