#!/usr/bin/env bash
# shellcheck source=../classroom/common.sh
source "$(dirname "$0")/../classroom/common.sh"
styles=$root/tests/methods

# unmet SET FILE NAMES: the file is right in the course case, and misses just these requirements.
unmet() {
    expect "$([[ $3 ]] && echo 1 || echo 0)" grade "$1" "$2" --case course --backend sim --json
    json "[.requirements[] | select(.status != \"pass\") | .name] | join(\" \") == \"$3\""
    json 'all(.findings[]; .kind == "requirement")'
}

test_transpose() {
    sed 's/TILE = 32, BLOCK_ROWS = 8/TILE = 16, BLOCK_ROWS = 16/' "$root/reference/transpose/solution.cu" >small.cu
    unmet transpose small.cu ""
    unmet transpose "$root/reference/transpose/steps/2_elements.cu" coalesced
    unmet transpose "$root/reference/transpose/steps/3_shared_tile.cu" bank_conflicts
}

test_matmul() {
    unmet matmul "$styles/four_in_registers.cu" ""
    unmet matmul "$root/reference/matmul/steps/2_coalesced.cu" loaded_bytes
}

# One file has every way, and takes its choice from the size, so that it is compiled once.
stream_in_way() {
    cp -r "$root/problem_sets/streams" "way$1"
    sed -i "s/^course = .*/course = numElems 600000 + $1/; s/^device_memory = .*/device_memory = 2^21/" "way$1/set.ini"
    expect "$2" grade "./way$1" "$styles/stream_ways.cu" --case course --backend sim --json
}

test_streams() {
    stream_in_way 0 0
    json '.findings == [] and (.requirements[] | select(.name == "overlap") | .measured > 70 and .measured < 100)'
    stream_in_way 1 1
    json '[.findings[].kind] == ["requirement"] and (.requirements[] | select(.name == "overlap") | .measured == 0)'
    stream_in_way 2 1
    json '.findings[0].kind == "race"'
    stream_in_way 3 1
    json '.findings[0] | .kind == "api_error" and (.message | contains("2 MiB allowed"))'
}

run_test "$@"
