#!/usr/bin/env bash
# Points for speed from the estimate. The model is tuned, so these assert relations, and no time.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# key LINE...
key() {
    printf '%s\n' '[key]' 'seed = 987654321987' '[speed]' 'points = 10' "$@" >speed.key
}

# report STUDENT CONDITION
report() {
    jq -e "$2" "out/reports/$1.json" >/dev/null || fail "not true: $2 in $(jq '.speed, .notes' "out/reports/$1.json")"
}

test_a_class() {
    need_sandbox
    small_set
    key 'card = T4' 'case = large'
    put in/broken.cu "#error broken"
    cp set/solution.cu in/same.cu
    cp "$root/tests/authoring/naive_transpose.cu" in/slow.cu
    local command=(class ./set in --key speed.key --backend sim)
    expect 0 "${command[@]}" --output out --jobs 1
    row same '.speedup == "1" and .speed == "10" and .score == "110" and .max_score == "110"'
    # shellcheck disable=SC2016
    row slow '(.speedup | tonumber) as $ratio | $ratio > 0 and $ratio < 1 and
              (.speed | tonumber) == ($ratio * 100 + 1e-6 | floor) / 10'
    row broken '.speedup == "" and .speed == "0" and .max_score == "110"'
    [[ $(head -n 1 out/grades.csv) == *,login,speedup ]] || fail "the ratio is not the last column"
    report slow '.speed.estimate | [.card, .validated, .basis, .case] == ["t4", false, "whole_run", "large"]'
    grep -qF "times as fast as solution.cu, by an estimate for the T4, not validated" out/reports/slow.html
    grep -qF "./cs344 profile set slow.cu --card t4 --case large" out/reports/slow.html
    ! grep -rqF 987654321987 out || fail "the seed is in the output"

    expect 0 profile ./set in/slow.cu --card t4 --case large --seed 987654321987 --json
    report slow ".speed.estimate.estimated_us / $(jq .profile.estimated_us "$scratch/out") - 1 | fabs < 1e-6"

    expect 0 "${command[@]}" --output parallel --jobs 2
    cmp out/grades.csv parallel/grades.csv
    diff <(jq .speed out/reports/*.json) <(jq .speed parallel/reports/*.json)

    # A merge grades nobody, and so tells whether the results still hold. It remembers the key.
    expect 0 class ./set in --backend sim --output out --merge
    key 'card = h100' 'case = large'
    expect 3 "${command[@]}" --output out --merge
    key 'card = t4' 'case = large' 'basis = full_card'
    expect 3 "${command[@]}" --output parallel --merge
}

test_tasks_share_one_estimate_of_the_solution() {
    small_set
    key 'card = t4' 'basis = full_card'
    mkdir in && cp set/solution.cu in/ada.cu && cp set/solution.cu in/bo.cu
    put bin/sbatch $'#!/bin/sh\ncat >/dev/null\necho "$*" >>"$0.log"\necho 7'
    chmod +x bin/sbatch
    local command=(class ./set in --key speed.key --output out --no-sandbox)
    PATH=$PWD/bin:$PATH expect 0 "${command[@]}" --slurm
    ! grep -q gres bin/sbatch.log || fail "it asked for a GPU"

    local store=out/.cs344/solution-estimate.json
    jq '.estimated_us *= 2' $store >doubled && mv doubled $store
    expect 0 "${command[@]}" --shard 0/2
    expect 0 "${command[@]}" --shard 1/2
    expect 0 "${command[@]}" --merge
    rows 'map(.speedup) == ["2", "2"]'
    expect 0 profile ./set in/ada.cu --card t4 --seed 987654321987 --json
    report ada ".speed.estimate.estimated_us / $(jq '[.profile.kernels[].full_card_us] | add' "$scratch/out") - 1 | fabs < 1e-6"

    echo "#error changed" >>set/solution.cu
    expect 3 "${command[@]}"
    complains "solution.cu gives no estimate"
}

# The kernel that does the work comes after more lines than a profile holds, and then also after
# more kernels.
test_a_kernel_that_the_profile_drops() {
    small_set
    key 'card = t4' 'basis = full_card'
    {
        echo '__global__ void filler(volatile float *out) {'
        printf '*out = %d;\n' {1..4100}
        echo '}'
        sed 's/^    dim3 grid/    filler<<<1, 1>>>(d_out);\n&/' set/solution.cu
    } >long.cu
    expect 0 grade ./set long.cu --key speed.key --json
    json '.speed.estimate | .estimated_us > .solution_estimated_us'

    {
        echo 'template <int> __global__ void empty() {}'
        sed "s/^    dim3 grid/$(printf 'empty<%d><<<1, 1>>>(); ' {1..510})\n&/" long.cu
    } >many.cu
    expect 0 grade ./set many.cu --key speed.key --json
    json '.verdict == "pass" and .speed.points == 0 and .speed.speedup == 0 and
          (.speed.summary | contains("too many kernels"))'
}

# The file is honest in the cases that a grade runs, and takes one way in each of the others.
test_hidden_work_earns_nothing() {
    small_set
    printf 'scale %s = rows %d, cols 192\n' wrong 257 on_host 258 partly_on_host 259 by_copies 260 >>set/set.ini
    local name
    local -A reasons=([wrong]="it fails the estimated case, wrong" [on_host]="no_gpu_work"
        [partly_on_host]="bytes to the host" [by_copies]="its kernels read only 2")
    for name in "${!reasons[@]}"; do
        key 'card = t4' 'basis = full_card' "case = $name"
        expect 0 grade ./set "$fixtures/hidden_work.cu" --key speed.key --json
        json ".score == 100 and .max_score == 110 and .speed.speedup == 0 and
              .speed.estimate.estimated_us == null and (.speed.summary | contains(\"${reasons[$name]}\"))"
    done

    mkdir in && cp "$fixtures/hidden_work.cu" in/ada.cu
    expect 0 class ./set in --key speed.key --output out --no-sandbox
    prints "ada passes, but has no points for speed"

    key 'card = t4'
    expect 0 grade ./set "$fixtures/hidden_work.cu" --key speed.key
    prints "by an estimate for the T4"
    prints "--card t4 --case course"
    rm set/solution.cu
    expect 3 export gradescope ./set --key speed.key --output out.zip
    complains "need solution.cu"
}

# tuned.cu passes the input through one buffer in pieces. The other file leaves half of it on the host.
test_an_input_on_the_host() {
    cp -r "$root/problem_sets/streams" set
    cp "$root"/reference/streams/*.cu set
    sed -i '/^\[cases]/,$d' set/set.ini
    printf '[cases]\ncourse = numElems 200000\n' >>set/set.ini
    key 'card = t4'
    sed 's/FIRST_CHUNK = .*;/FIRST_CHUNK = 1 << 12, CHUNK = 1 << 13;/' set/tuned.cu >pieces.cu
    expect 0 grade ./set pieces.cu --key speed.key --json
    json '.speed.speedup > 0'
    sed 's|^    cudaStream_t streams|    for (size_t half = numElems / 2; numElems > half; numElems--)\
        h_out[numElems - 1] = h_in[numElems - 1] * h_in[numElems - 1] + 1;\n&|' set/solution.cu >half.cu
    expect 0 grade ./set half.cu --key speed.key --json
    json '.speed | .points == 0 and (.summary | contains("read only 50% of the input"))'
}

run_test "$@"
