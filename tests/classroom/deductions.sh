#!/usr/bin/env bash
# Partial credit.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
key=$root/docs/examples/recommended.key

# adds_up SCORE DEDUCTIONS: their names, with spaces between.
adds_up() {
    json ".score == $1 and (.deductions | map(.name) | join(\" \")) == \"$2\""
    json '([.tiers[].points, .requirements[].points] | add) - ([.deductions[].points] | add // 0) - .score | fabs < 1e-6'
}

# scores MISTAKES SCORE DEDUCTIONS [ARGUMENT...]: of mistakes.cu, under $key.
scores() {
    MISTAKES=$1 expect 1 grade scan "$fixtures/mistakes.cu" --key "$key" --json "${@:4}"
    adds_up "$2" "$3"
}

test_one_mistake_costs_once() {
    scores inclusive 85 inclusive_scan
    scores barrier 80 race
    json 'any(.findings[]; .kind == "mismatch") and .tiers.course.status == "fail"'
    scores overrun 75 out_of_bounds
}

test_two_mistakes_cost_twice() {
    scores barrier,overrun 55 "race out_of_bounds"
    scores inclusive,overrun 60 "out_of_bounds inclusive_scan" --report page.html
    grep -qF '100 &minus; 40 = 60 points' page.html
    grep -qF '>-15</span><span class="chip">inclusive_scan<' page.html
}

test_a_file_that_shows_nothing_earns_little() {
    scores nothing 0 ""
    scores abort 0 ""
    scores garbage 0 ""
    MISTAKES=scribble expect 1 grade scan "$fixtures/mistakes.cu" --key "$key" --json
    json '.score < 2 and .findings[0].kind == "race"'
    scores garbage,overrun 25 "out_of_bounds unproven"
    # The overrun is no excuse for blocks that are never joined.
    scores offsets,overrun 13.3 ""
    put broken.cu "int x = ;"
    expect 1 grade scan broken.cu --key "$key" --json
    adds_up 0 ""
}

test_one_slip_that_looks_different_in_large_cases() {
    sed 's/blocks \* sizeof(unsigned)/blocks/' "$solution" >bytes.cu
    expect 1 grade scan bytes.cu --key "$key" --json
    adds_up 75 out_of_bounds
    # Nothing tells this from blocks that are joined wrongly.
    sed 's/sum - own/sum/' "$solution" >inclusive.cu
    expect 1 grade scan inclusive.cu --key "$key" --json
    adds_up 11.3 inclusive_scan
}

test_points_on_the_terminal() {
    put own.key $'[weights]\ncourse = 5\nedge = 3\nsafety = 2\n[deductions]\ncrash = 4\nleak = 5%\n[deductions scan]\ncrash = 1.5'
    MISTAKES=one_element,leak expect 1 grade scan "$fixtures/mistakes.cu" --key own.key
    grep -qE '^  edge +failed +3/3 .*see the deductions$' "$scratch/out"
    grep -qE "^  deduction +-1.5 +crash: line $(line_of 'abort();' "$fixtures/mistakes.cu"): " "$scratch/out"
    grep -qE '^  deduction +-0.5 +leak: ' "$scratch/out"
    prints "FAIL: 8 of 10 points"
}

test_a_stray_read_is_not_charged_for_its_pattern() {
    expect 1 grade blur "$root/student/mistakes/blur/three_planes.cu" --key "$key" --json
    json 'any(.findings[]; .pattern == "border_not_clamped")'
    adds_up 75 out_of_bounds
}

test_a_pattern_stands_for_the_cases_that_it_does_not_fit() {
    expect 1 grade nanargmax "$root/student/mistakes/nanargmax/starts_from_first_value.cu" --key "$key" --json
    adds_up 85 started_from_nan
}

test_an_entry_point_bears_its_share() {
    expect 1 grade warp_reduce "$root/student/mistakes/warp_reduce/lock_step.cu" --key "$key" --json
    adds_up 40 race
}

test_the_course_case_runs_after_a_timeout() {
    put quick.key $'[limits]\ntime_factor = 0.05'
    key=quick.key scores course_only 50 "" --jobs 1
    json '[.cases[] | select(.status != "skipped") | [.name, .status]] == [["tiny", "fail"], ["course", "pass"]]'
}

run_test "$@"
