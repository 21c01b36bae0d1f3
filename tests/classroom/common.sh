#!/usr/bin/env bash
# What the tests of the instructor's commands share.
# shellcheck source=../cli/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/harness.sh"
root=$(readlink -f "$root")
export fixtures=$root/tests/classroom solution=$root/reference/scan/solution.cu

skip() {
    echo "SKIPPED: $*"
    exit 77
}

need() {
    local program
    for program in "$@"; do
        command -v "$program" >/dev/null || skip "there is no $program"
    done
}

need_sandbox() {
    bwrap --unshare-all --ro-bind / / --proc /proc true || skip "bubblewrap cannot start here"
}

# put PATH [TEXT]: a file that defines the entry point, and differs from all others, or holds TEXT.
put() {
    mkdir -p -- "$(dirname -- "$1")"
    printf '%s\n' "${2-void your_exclusive_scan() { /* $RANDOM $RANDOM */ \}}" >"$1"
}

# pack ZIP FOLDER: moves what the folder holds into the zip.
pack() {
    local zip=$PWD/$1
    (cd "$2" && zip -qry "$zip" .)
    rm -r "$2"
}

# Prints a CSV file as a JSON list of objects.
csv_to_json() {
    jq -R '[("," + .) | scan(",(\"(?:[^\"]|\"\")*\"|[^,\"]*)")[0] |
            if startswith("\"") then .[1:-1] | gsub("\"\""; "\"") else . end]' "$1" |
        jq -s '.[0] as $names | .[1:] |
               map(if length != ($names | length) then error("ragged") else . end |
                   [$names, .] | transpose | map({(.[0]): .[1]}) | add)'
}

# rows CONDITION: jq's, on out/grades.csv.
rows() {
    table out/grades.csv "$1"
}

# row STUDENT CONDITION
row() {
    rows "map(select(.student == $(jq -n --arg name "$1" '$name'))) | length == 1 and (.[0] | $2)"
}

# table FILE CONDITION
table() {
    csv_to_json "$1" | jq -e "$2" >/dev/null || fail "not true: $2 in $(cat "$1")"
}

says() {
    grep -aqF -- "$1" "$scratch/err" || fail "stderr lacks: $1"
}

# A set of few and small cases, in ./set. `large` is one that no grade runs.
small_set() {
    cp -r "$root/tests/authoring/transpose" set
    sed -i '/^\[cases]/,$d' set/set.ini
    printf '[cases]\ncourse = rows 160, cols 96\nedge = rows 33, cols 2\nscale large = rows 256, cols 192\n' >>set/set.ini
}

# shortcut WAY RESULTS_FILE [SECRET...]: prints shortcuts.cu, set up to take that way.
shortcut() {
    printf '#define WAY %s\n#define RESULTS "%s"\n' "$1" "$2"
    printf '#define NETWORK "%s"\n' "$(readlink /proc/self/ns/net)"
    printf '#define SECRETS %s\n' "$(printf '"%s", ' "${@:3}")"
    cat "$fixtures/shortcuts.cu"
}
