#!/usr/bin/env bash
# The estimates, against times that a real H100 gave. These compare numbers, and time nothing.
# shellcheck source=../cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
estimates=$root/benchmarks/estimates

# measured PROGRAM COLUMN: the times of its small versions, as a JSON list.
measured() {
    awk -v program="$1" -v column="$2" '$1 == program && $2 == "small" { print $column }' \
        "$estimates/measured/h100.tsv" | jq -sc .
}

# agree TIMES MEASURED FACTOR: each is within that factor, and all clear pairs are in order.
agree() {
    jq -ne --argjson a "$1" --argjson b "$2" --argjson factor "$3" '[$a, $b] | transpose |
        all(.[0] / .[1] | . < $factor and . > 1 / $factor) and
        all(.[] as $x | .[] | select($x[1] >= 1.3 * .[1]) | $x[0] > .[0]; .)' >/dev/null ||
        fail "estimated $1, measured $2"
}

test_kernels_of_several_kinds() {
    local program
    for program in matmul_tiles row_sums monte_carlo; do
        expect 0 profile "$estimates/kernels/$program.cu" --card h100 --json -- small
        agree "$(jq -c '[.profile.kernels[].estimated_us]' "$scratch/out")" "$(measured $program 4)" 1.35
    done
    json '[.profile.kernels[].bound] == ["atomics", "atomics", "latency", "launches"]'
}

test_the_same_on_any_number_of_cores() {
    local jobs
    for jobs in 1 2 3; do
        expect 0 profile "$estimates/kernels/row_sums.cu" --jobs $jobs --json -- small
        jq '.profile | del(.. | .last_run?)' "$scratch/out" >$jobs.json
    done
    cmp 1.json 2.json
    cmp 1.json 3.json
}

test_a_smaller_card_is_slower() {
    expect 0 profile "$estimates/kernels/row_sums.cu" --json -- small
    local times
    times=$(jq '.profile.kernels[-1].on_card_us' "$scratch/out")
    expect 0 profile "$estimates/kernels/row_sums.cu" --card t4 --json -- small
    json ".profile | (.card_validated | not) and .kernels[-1].bound == \"dram\" and .kernels[-1].on_card_us > 5 * $times"
}

timer_times() {
    cut -f2 "$1" | jq -sc .
}

test_event_timers_rank_a_timing_loop() {
    local source=$estimates/kernels/polynomial.cu
    expect 0 check "$source" -DWITH_TIMERS -- small
    reports "event timers give are estimates (H100 SXM)"
    agree "$(timer_times "$scratch/out")" "$(measured polynomial 5)" 1.5
}

test_timers_of_a_program_that_runs_by_itself() {
    local nvcc=${CS344%/*}/cs344-nvcc source=$estimates/kernels/scan_blocks.cu
    CS344_CARD=h100 "$nvcc" -DWITH_TIMERS "$source" -o timed
    CS344_CARD=h100 ./timed small >"$scratch/out" 2>"$scratch/err"
    reports "event timers give estimates (H100 SXM)"
    agree "$(timer_times "$scratch/out")" "$(measured scan_blocks 5)" 1.5
    ./timed small >"$scratch/out" 2>"$scratch/err"
    reports "CS344_CARD=h100"
}

# The lesson's table has the measured times, at a size that fills the card.
ladder_is_in_order() {
    local file time
    while read -r file time; do
        expect 0 profile "$1" "$root/reference/$1/$file" --json
        echo "{\"measured\": ${time//,/}, \"estimated\": $(jq .profile.full_card_us "$scratch/out")}"
    done < <(sed -nE 's/^\| .([a-z0-9_/]+\.cu). \|[^|]*\| ([0-9,.]+) \|.*/\1 \2/p' \
        "$root/problem_sets/$1/README.md") >times.json
    jq -se "length == $2 and sort_by(.measured) == sort_by(.estimated)" times.json >/dev/null ||
        fail "out of order: $(cat times.json)"
}

test_the_ladder_of_matmul() {
    ladder_is_in_order matmul 9
}

test_the_ladder_of_transpose() {
    ladder_is_in_order transpose 5
}

test_more_lines_than_a_profile_has_room_for() {
    {
        echo '__global__ void many(volatile int *p) {'
        printf 'p[threadIdx.x] = %d;\n' {1..4100}
        echo '} __global__ void last(int *p) { *p = 1; }'
        echo 'int main() { int *p; cudaMalloc(&p, 128); many<<<1, 32>>>(p); last<<<1, 1>>>(p); cudaFree(p); }'
    } >many.cu
    expect 0 profile many.cu --json
    json '[.profile.kernels[].name] == ["many", "last"]'
}

run_test "$@"
