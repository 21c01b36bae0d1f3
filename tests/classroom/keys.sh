#!/usr/bin/env bash
# The instructor's key file.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# refused TEXT COMPLAINT
refused() {
    printf '%b' "$1" >bad.key
    expect 2 grade scan "$solution" --key bad.key
    complains "$2"
}

test_mistakes_are_refused() {
    refused '' "no settings"
    refused '[key]\nformat = 2\nnovelty = 1\n' "Use a newer cs344"
    refused '[key]\nseeed = 1\n' "Did you mean 'seed'?"
    refused '[weight]\ncourse = 1\n' "Did you mean 'weights'?"
    refused '[key]\nseed = 12,345\n' "in digits alone"
    refused '[key]\nset = ps2\n' "the key for blur"
    refused '[key]\nallow_library = perhaps\n' "true or false"
    refused '[weights]\nedge = 2,5\n' "not '2,5'"
    refused '[weights]\nedge = -1\n' "a number from 0"
    refused '[weights]\nedge = 1\nedge = 2\n' "set twice"
    refused '[weights]\ncourse = 0\nedge = 0\nsafety = 0\n' "all its weights are 0"
    refused '[speed]\npoints = 5\nzero_at = 2\n' "less than full_at"
    refused '[speed]\ncase = corse\n' "'course'"
    refused '[speed]\ncard = h1000\n' "line 2: card in [speed] cannot be 'h1000'. Name one of h100"
    refused '[speed]\ncard = mine.ini\n' "takes no card's file"
    refused '[speed]\nbasis = full_card\n' "Name a card too"
    refused '[speed]\ncard = t4\nbasis = kernels\n' "whole_run or full_card"
    refused '[speed]\ncase = scale\ncard = t4\n' "line 2: the case 'scale' is too large to simulate"
    refused '[deductions]\nrase = 10\n' "Did you mean 'race'?"
    refused '[deductions]\ninclusive_scna = 10\n' "Did you mean 'inclusive_scan'?"
    refused '[deductions blur]\nfilter_fliped = 10\n' "Did you mean 'filter_flipped'?"
    refused '[deductions scna]\ninclusive_scan = 10\n' "Did you mean 'scan'?"
    refused '[deductions]\nrace = -10\n' "the points to take off"
    refused '[deductions]\nrace = 101%\n' "more than the 100 points"
    refused '[deductions]\ncompile_error = 10\n' "can only be 100%"
    refused '[gradescope]\nvisibility = after_due\n' "Did you mean 'after_due_date'?"
    refused '[gradescope]\ntimeout_minutes = 600\n' "from 0.1 to 120"
    refused '\xff\xfe[\0k\0' "UTF-16"
    expect 2 grade scan "$solution" --key missing.key
    complains "missing.key"

    put speed.key $'[speed]\npoints = 5'
    put in/ada.cu
    expect 3 class scan in --output out --key speed.key
    complains "need a GPU"
    expect 2 export gradescope scan --key speed.key --output out.zip
    complains "Gradescope has no GPU"
}

test_as_windows_saves_it() {
    printf '\xef\xbb\xbf[key]\r\nseed = 987654321987  # private\r\n[weights]\r\nedge = 2.5\r\n' >scan.key
    expect 0 grade scan "$solution" --key scan.key --case one --json
    json '.seed == null and .max_score == 72.5'
}

test_the_example_is_valid() {
    expect 0 grade scan "$solution" --key "$root/docs/examples/scan.key" --case one --json
    json '.max_score == 100'
}

# A key that is accepted gets as far as the missing file.
accepted() {
    expect 2 grade "$1" missing.cu --key "$2"
    complains missing.cu
}

test_the_recommended_key_suits_every_set() {
    local set
    for set in "$root"/problem_sets/*/ "$root/tests/authoring/transpose"; do
        accepted "$set" "$root/docs/examples/recommended.key"
    done
    # Where its other sets are not known, as in an autograder.
    for set in "$root"/problem_sets/*/; do
        sed "/^\[deductions $(basename "$set")]/! s/^\[deductions .*[^]]/&_/" "$root/docs/examples/recommended.key" >other.key
        accepted "$set" other.key
    done
}

test_every_shared_pattern_can_have_a_deduction() {
    grep -hoPz 'mismatch_explain\(\s*mismatch,\s*"\K\w+' "$root"/grader/sets/*.c | sort -zu |
        xargs -0 printf '%s = 1\n' >names
    (($(wc -l <names) > 10))
    put all.key "[deductions]"$'\n'"$(cat names)"
    accepted scan all.key
}

run_test "$@"
