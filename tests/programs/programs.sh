#!/usr/bin/env bash
# Holds `cs344 check` to the header of a program: programs.sh FILE
#
#   // expect:  pass, or the kind of the first error (or a|b), which must name a line marked "<- fault"
#   // warns:   the kinds of the warnings of a program that passes; it may have no others
#   // prints:  text that it prints on a GPU, in this order
#   // flags:, // args:, // stdin:  nvcc's options, and the program's arguments and input
#
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

file=$(readlink -f "$1")

label() {
    sed -n "s|^// $1: ||p" "$file"
}

test_program() {
    local kind flags arguments marks status=1 rest text
    kind=$(label expect)
    read -ra flags <<<"$(label flags)"
    read -ra arguments <<<"$(label args)"
    printf %b "$(label stdin)" >input
    [[ $kind != pass ]] || status=0
    expect $status check "$file" "${flags[@]}" --json -- "${arguments[@]}" <input

    if [[ $kind == pass ]]; then
        json "[.findings[].kind] | unique | join(\" \") == \"$(label warns)\""
    else
        marks=$(awk '/<- fault/ { print NR }' "$file" | jq -sc .)
        json ".findings[0] | (.kind | test(\"^($kind)$\")) and .severity == \"error\""
        json ".findings[0].locations[0].line | IN(${marks}[])"
    fi
    rest=$(jq -r .program.stdout "$scratch/out")
    while read -r text; do
        [[ $rest == *"$text"* ]] || fail "the program did not go on to print: $text"
        rest=${rest#*"$text"}
    done < <(label prints)
}

run_test program
