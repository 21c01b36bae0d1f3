#!/usr/bin/env bash
# The gallery of mistakes, through `cs344 grade`.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

gallery=$root/student/mistakes
file=${2:-}

label() {
    sed -n "1,3s|^// $1: ||p" "$file"
}

# The file's first error, or its only warning, is of the kind on line 1, and at a line marked
# "<- fault" if it has any. A third line may name the one case to run.
test_labelled_file() {
    local kind only_case marks status=1 severity=error
    kind=$(label expect)
    only_case=$(label case)
    marks=$(awk '/<- fault/ { print NR }' "$file" | jq -sc .)
    case $kind in
    pass) status=0 ;;
    leak) status=0 severity=warning ;;
    unsupported) status=3 ;;
    esac
    expect $status grade "$(basename "$(dirname "$file")")" "$file" --json ${only_case:+--case "$only_case"}
    if [[ $kind == pass ]]; then
        json '.verdict == "pass" and all(.findings[]; .severity == "warning")'
        return
    fi
    json ".findings[0] | .kind == \"$kind\" and .severity == \"$severity\""
    json "$marks == [] or (.findings[0].locations[0].line | IN(${marks}[]))"
}

test_every_kind_has_an_example() {
    local kind kinds
    mapfile -t kinds < <(sed -n '/KIND_COUNT/d; s/^ *FINDING_\([A-Z_]*\),$/\L\1/p' \
        "$root/grader/protocol/record.h")
    [[ " ${kinds[*]} " == *" race "* ]] || fail "the kinds were not read"
    for kind in "${kinds[@]}"; do
        grep -rqx "// expect: $kind" "$gallery" || fail "the gallery has no $kind"
        grep -q "^### .*\`$kind\`" "$root/docs/findings.md" || fail "docs/findings.md has no $kind"
    done
}

test_four_bugs_in_two_grades() {
    local fill read destination scatter
    cp "$gallery/radix_sort/four_bugs.cu" sort.cu
    fill=$(line_of 'tile[t] = isZero' sort.cu)
    read=$(line_of 'tile[t - step]' sort.cu)
    destination=$(line_of 'to = places[i]' sort.cu)
    scatter=$(line_of 'newKeys[to] =' sort.cu)
    expect 1 grade radix_sort sort.cu --json
    json "[.findings[0:2][] | [.kind, [.locations[].line]]] | sort ==
          [[\"race\", [$fill, $read]], [\"race\", [$scatter, $destination]]]"
    json 'any(.findings[]; .hint | test("orders the threads of one block only"))'
    json 'all(.findings[]; .kind != "uninitialized_read")'

    sed -i 's/tile\[t\] = isZero;/& __syncthreads();/; s/d_places = d_outputVals/d_places = d_spare/' sort.cu
    expect 1 grade radix_sort sort.cu --json
    json 'all(.findings[]; .kind == "mismatch")'
    json 'any(.findings[]; .message | test("as if bit 0 did not exist"))'
    json 'any(.findings[]; .message | test("positions did not travel"))'

    sed -i 's/int bit = 1/int bit = 0/; /cudaMemcpy(d_inputVals/{p; s/Vals/Pos/g}' sort.cu
    expect 0 grade radix_sort sort.cu --case size_1025
}

# expect_cause SET EDIT WORDS LINE_TEXT [OPTION...]: with a sed edit in the set's solution, the first
# finding has those words in its hint, and shows the line that has that text.
expect_cause() {
    sed "$2" "$root/reference/$1/solution.cu" >slip.cu
    expect 1 grade "$1" slip.cu --json "${@:5}"
    json ".findings[0].hint | contains(\"$3\")"
    json "any(.findings[0].locations[]; .line == $(line_of "$4" slip.cu))"
}

test_first_finding_has_the_cause() {
    expect_cause blur 's/out\[row \* numCols/out[row * numRows/' "row * numCols + column" 'row * numRows' --case tiny
    expect_cause greyscale 's/blockDim.x/gridDim.x/' "blockIdx.x * blockDim.x" gridDim --case one_row
    expect_cause scan 's/__shared__ //' "Declare it __shared__" 'sums[BLOCK]' --case tiny
    expect_cause scan '/blockTotals\[/s/sum/sum - own/' "leaves out the last element" \
        'out[i] +=' --case size_1025
    expect_cause pixel_count 's/ % 32 == 0/ == 0/' "32 threads of a warp" 'threadIdx.x == 0' --case size_33
    expect_cause radix_sort 's/\*allZeros +/zerosBefore[count - 1] +/' "leaves out the last key" \
        'newKeys[place]' --case size_257
}

test_missing_output_points_at_the_launch() {
    sed 's|(numCols + block.x - 1) /|numCols /|' "$root/reference/greyscale/solution.cu" >short.cu
    expect 1 grade greyscale short.cu --json --case size_31x33
    json "[.findings[0].locations[].line] == [$(line_of 'toGrey<<<' short.cu), $(line_of 'grey[i] =' short.cu)]"
    json '.findings[0].locations[0].note | contains("1 x 4 blocks of 32 x 8 threads")'
}

# A host variable that is often 0 by luck, a spare block that only one size in 8192 launches, and a
# shared array whose size overflows in ptxas.
test_quiet_slips_fail() {
    sed 's/unsigned bit = 0;/unsigned bit;/' "$root/reference/radix_sort/solution.cu" >unset.cu
    if (($(g++ -dumpversion | cut -d. -f1) >= 12)); then
        expect 1 grade radix_sort unset.cu --json --case tiny
        json '.findings[0].hint | contains("a value where you declare it")'
    fi
    sed 's/BLOCK_PIXELS - 1/BLOCK_PIXELS + 1/' "$root/reference/pixel_count/solution.cu" >spare.cu
    expect 1 grade pixel_count spare.cu --case one_short
    sed 's/sums\[BLOCK\]/sums[1U << 31]/' "$root/reference/scan/solution.cu" >huge.cu
    expect 1 grade scan huge.cu --case tiny
}

test_trace() {
    local file=$gallery/scan/in_place.cu
    expect 1 grade scan "$file" --case tiny --trace
    prints "sumInPlace<<<1, 1>>> at line $(line_of 'sumInPlace<<<' "$file")"
    prints "\`d_out\` = 0 "
}

run_test "$1"
