#!/usr/bin/env bash
# Today's program opens the files that a released one wrote. See tests/released/README.md.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
released=$root/tests/released/0.1.0

# keeps_fields OLD NEW: each value of the old JSON is in the new one. Wording, and what depends on
# the compiler, need only keep their type.
keeps_fields() {
    local lost
    lost=$(jq -c --slurpfile new "$2" '
        ["message", "hint", "note", "notes", "details", "summary", "reason", "error", "toolkit",
         "compiler_output", "warp_instructions"] as $may_change |
        paths(type | . != "object" and . != "array") as $path |
        [., $new[0] | getpath($path) | if $path - $may_change == $path then . else type end] |
        select(.[0] != .[1]) | [$path, .]' "$1")
    [[ -z $lost ]] || fail "$2 differs from $1 in: $lost"
}

test_progress_and_result() {
    cp -r "$released/student" .
    expect 0 list --json
    json '.sets[] | select(.name == "scan") | [.progress, .score, .changed] == ["failed", 80, false]'
    expect 0 hint scan --again
    prints "Hint 2 of" && omits "Hint 3"

    expect 1 grade scan --json
    keeps_fields "$released/result.json" "$scratch/out"
    keeps_fields "$released/student/scan/.progress.json" student/scan/.progress.json
}

test_key_and_class_folder() {
    need_sandbox
    cp -r "$released/grades" out
    cp -r "$released/submissions" "$released/scan.key" .
    expect 2 class blur submissions --output out
    complains "holds the grades for scan"

    expect 0 class scan submissions --key scan.key --output out
    omits "Changed:"
    # An empty cell would have erased a grade.
    diff <(grep -v ',$' "$released/grades/canvas.csv") out/canvas.csv
    cmp "$released/grades/grades.csv" out/edited/1-grades.csv
    [[ -z $(comm -23 <(cd "$released/grades" && find . | sort) <(cd out && find . | sort)) ]]
    csv_to_json "$released/grades/grades.csv" >old.json
    csv_to_json out/grades.csv >new.json
    keeps_fields old.json new.json
    local report
    for report in out/reports/*.json; do
        keeps_fields "$released/grades/${report#out/}" "$report"
    done
}

run_test "$@"
