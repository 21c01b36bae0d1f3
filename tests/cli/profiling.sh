#!/usr/bin/env bash
# cs344 profile, and the note that points to it.
source "$(dirname "$0")/harness.sh"

slow=$root/tests/profile

# As a handout has it. There are then no reference files to wait for.
copy_without_solutions() {
    cp -r "$root/problem_sets/$1" .
}

test_counts_are_those_of_nsight_compute() {
    copy_without_solutions nan_check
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
    copy_without_solutions pixel_count
    expect 0 profile ./pixel_count rows.cu
    omits "solution.cu"
    prints "memory floor: 12.4 MB"
    prints "Saves an estimated"
    prints "12,441,600 sectors, 3% of their bytes used"
    prints ". rows.cu:$(line_of '<- slow' rows.cu): uncoalesced load"
    prints "720 bytes apart"
}

test_grade_points_a_slow_histogram_to_profile() {
    cp "$slow/global_atomics.cu" "my histogram.cu"
    expect 0 grade histogram "my histogram.cu" --case course
    prints "Correct, but slow: atomics"
    prints "cs344 profile histogram 'my histogram.cu'"

    copy_without_solutions histogram
    expect 0 profile ./histogram "my histogram.cu" --case same_bin --json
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
}

test_refusals() {
    cp "$root/reference/scan/solution.cu" "my scan.cu"
    echo 'int main() {}' >empty.cu
    expect 2 profile scan "my scan.cu" --case scale
    complains "too large to simulate. Name course, large_odd or an edge case."
    # This one is little work, and too much memory.
    expect 2 profile streams "my scan.cu" --case scale
    complains "Name course, whole_chunks or"
    expect 2 profile --card t4 attention "my scan.cu"
    complains "attention needs compute capability 8.0, and the T4 has 7.5"
    expect 2 profile --json "my scan.cu"
    complains "Try: cs344 profile scan 'my scan.cu'"
    expect 2 profile scna "my scan.cu"
    complains "Did you mean 'scan'"
    expect 2 profile scan "my scan.cu" --fast
    complains "--fast is for a whole program"
    expect 2 profile -I scan empty.cu --case tiny
    complains "--case is for a problem set"
    expect 2 profile empty.cu --crad t4
    complains "Did you mean '--card'"
    expect 2 profile scan "my scan.cu" --report empty.cu
    complains "--report would overwrite empty.cu"
    for operands in empty.cu "scan empty.cu"; do
        # shellcheck disable=SC2086
        CS344_NVCC=/nowhere/nvcc expect 3 profile $operands --json
        json '.verdict == "error" and has("profile") and .profile == null'
    done
}

# rewrite_entry FILE SED_SCRIPT: changes the text in an entry of the cache, and keeps it sound.
rewrite_entry() {
    tail -c +65 "$1" | sed "$2" >"$scratch/body"
    { sha256sum <"$scratch/body" | head -c 64 && cat "$scratch/body"; } >"$1"
}

test_program() {
    export CS344_CACHE=$scratch/cache
    cp "$slow/strides.cu" .
    expect 0 profile --fast --card t4 strides.cu -- 0 <<<32
    prints "stride 32"
    prints "Times are estimates (T4, not validated)"
    prints "registers, occupancy 100%"
    prints "instructions in double precision"
    prints "strides.cu:$(line_of '<- slow' strides.cu): uncoalesced"
    omits "last run"
    reports "Some memory is never freed."

    # The stride comes on standard input, which changes the time without another compile.
    expect 0 profile "$PWD/strides.cu" --card=t4 --fast --json -- 0 <<<1
    json '.verdict == "pass" and .program.stdout == "stride 1\n" and .findings[0].kind == "leak"'
    json '.profile | .card_title == "T4" and .card_validated == false
          and .last_run.full_card_ratio < 1
          and (.last_run.ratio * .last_run.estimated_us / .estimated_us - 1 | fabs) < 1e-6
          and (.comparisons[0] | .name == "kernels'"'"' floor" and .full_card_ratio >= 1)
          and [.timeline[] | .kernel // .activity] == ["memset", "gather", "halve"]'
    json '.profile.kernels | .[0].last_run.full_card_ratio < 0.5
          and (.[1].last_run.ratio - 1 | fabs) < 1e-6
          and all(.registers > 0 and .occupancy == 1 and .full_card_us <= .on_card_us
                  and (([.line_times[].estimated_us] | add) / .on_card_us - 1 | fabs) < 1e-6)'
    json ".profile.kernels[1] | all(.lines[]; .activity != \"doubles\")
          and (.line_times | max_by(.activities_us.doubles).line) == $(line_of '<- doubles' strides.cu)"

    local history
    history=$(grep -la '"kernels":{' "$CS344_CACHE"/*)
    rewrite_entry "$history" 's/"options":""/"options":"-DTILE=8"/'
    expect 0 profile strides.cu --card t4 --fast -- 0 <<<32
    prints "slower since the last run" && prints "(unchanged since the last run)"
    prints "The last run had -DTILE=8."
    rewrite_entry "$history" 's/"format":1/"format":2/'
    expect 0 profile strides.cu --card t4 --fast -- 0 <<<1
    omits "last run"
    truncate -s 100 "$history"
    expect 0 profile strides.cu --card t4 --fast -- 0 <<<1
    omits "last run"

    # Another seed, card file or argument is no change of the program's.
    expect 0 profile strides.cu --card t4 --fast --seed 2 -- 0 <<<1
    omits "last run"
    sed 's/^gigahertz.*/gigahertz = 1/' "$root/grader/model/cards/t4.ini" >slower.ini
    expect 0 profile strides.cu --card slower.ini --fast -- 0 <<<1
    omits "last run"
    expect 1 profile strides.cu --card t4 --fast -- 7 <<<1
    prints "this run" && omits "last run"
    reports "The program returned 7."

    expect 1 profile strides.cu --card t4 --fast --budget 10 --report page.html -- 0 <<<1
    grep -q timeout page.html || fail "the page lacks the finding"
    omits "estimate"
    reports "[timeout]" && reports "There is a profile once the program has no errors."
}

test_references_are_estimated_once() {
    copy_without_solutions matmul
    cp "$root"/reference/matmul/steps/{matrix.h,1_naive.cu} .
    cp "$root/reference/matmul/solution.cu" matmul
    echo '#error a secret' >matmul/tuned.cu
    sed -i 's/^course = .*/course = m 64, n 64, k 256/' matmul/set.ini
    count_compiles :
    expect 0 profile ./matmul 1_naive.cu --json
    json '.profile | .last_run == null and .advice[0].saving_us > 0
          and (.comparisons | map(.name) == ["solution.cu", "memory floor", "tuned.cu"]
               and .[0].full_card_ratio > 2 and .[1].full_card_us < .[0].full_card_us
               and .[2].reason == "it does not compile for this card" and .[2].ratio == null)'
    local solution
    solution=$(jq '.profile.comparisons[0].estimated_us' "$scratch/out")

    rewrite_entry "$(grep -la '^.\{64\}{"estimated_us"' "$CS344_CACHE"/*)" \
        's/"estimated_us":[^,]*/"estimated_us":777.0/'
    : >compiles
    expect 0 profile ./matmul 1_naive.cu --report page.html
    prints "The report is page.html"
    grep -q '777 µs' page.html || fail "the page lacks solution.cu"
    [[ ! -s compiles ]] || fail "it compiled again"
    prints "tuned.cu is left out: it does not compile" && omits "secret"
    prints "777 µs" && prints "the same"

    expect 0 profile ./matmul matmul/solution.cu --json
    json ".profile.estimated_us == $solution"
}

run_test "$@"
