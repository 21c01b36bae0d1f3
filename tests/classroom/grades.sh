#!/usr/bin/env bash
# `cs344 class` from the download to the tables, with an interruption on the way.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

has_a_receipt() {
    compgen -G 'out/.cs344/*.receipt' >/dev/null
}

test_a_class_survives_a_kill() {
    need_sandbox
    local seed=987654321987
    put scan.key $'[key]\nseed = '$seed$'\n[weights]\ncourse = 6\nedge = 3\nsafety = 1'
    put in/broken_1_11_student_func.cu "void your_exclusive_scan( {"
    put in/crash_2_12_student_func.cu \
        'void your_exclusive_scan(const unsigned *, unsigned *, size_t) { __builtin_trap(); }'
    put in/essay_3_13_answer.pdf
    cp "$solution" in/right_LATE_4_14_student_func.cu
    local command=(class scan in --output out --key scan.key --assignment "Scan, week 3" --jobs 1)

    "$CS344" "${command[@]}" &>/dev/null &
    local running=$!
    eventually has_a_receipt
    kill -STOP $running
    expect 3 "${command[@]}"
    complains "another 'cs344 class'"
    kill -KILL $running
    wait $running || true
    eventually has_no_files
    eventually has_no_processes
    touch out/reports/crash_2.json.A1B2C3

    expect 0 "${command[@]}"
    ! grep -q '] broken' "$scratch/err" || fail "a finished student was graded again"
    prints "4 students: 1 passed, 2 failed, 1 not graded."
    rows 'map([.score, .max_score, .verdict, .first_finding]) == [["0", "10", "fail", "compile_error"],
          ["0", "10", "fail", "crash"], ["", "", "error", "no_file"], ["10", "10", "pass", ""]]'
    row right '.late == "yes" and .course == "6" and .edge == "3" and .safety == "1"'
    csv_to_json out/canvas.csv |
        jq -e 'map([.ID, .["Scan, week 3"]]) == [["1", "0"], ["2", "0"], ["4", "10"]]'
    [[ $(find out/reports -type f | wc -l) == 8 ]] || fail "not two reports for each student"
    jq -e '.file == "student_func.cu" and .findings[0].locations[0] == {file: "student_func.cu", line: 1}' \
        out/reports/broken_1.json
    grep -qF '<code>compile_error</code></td><td class="number">1' out/index.html
    grep -qF 'href="reports/right_4.html"' out/index.html
    ! grep -rqF -e $seed -e "$scratch" out || fail "the seed or a private path is in the output"

    cp out/grades.csv before.csv
    expect 0 "${command[@]}"
    [[ ! -s $scratch/err ]] || fail "something was graded again"
    cmp before.csv out/grades.csv

    put in/right_LATE_4_14_student_func.cu "#error changed"
    expect 0 "${command[@]}"
    says "grading 1 of 4"
    row right '.score == "0" and .first_finding == "compile_error"'

    echo "scale = 0" >>scan.key
    expect 0 class scan in --output out --key scan.key --merge
    sed -i 's/course = 6/course = 7/' scan.key
    expect 3 class scan in --output out --key scan.key --merge
    says "3 of the files"
}

cut_short() {
    truncate --size 20 "$1"
}

zero_a_part() {
    dd if=/dev/zero of="$1" bs=1 seek=10 count=10 conv=notrunc status=none
}

test_damaged_files_are_made_again() {
    put in/ada.cu "#error ada"
    put in/bo.cu "#error bo"
    put in/cy.pdf
    local command=(class scan in --output out --no-sandbox) damage file
    expect 0 "${command[@]}"
    cp -r out whole
    for damage in cut_short zero_a_part rm; do
        for file in reports/ada.html reports/ada.json .cs344/ada.receipt; do
            $damage out/$file
            $damage out/reports/cy.html
            $damage out/index.html
            $damage out/grades.csv
            expect 0 "${command[@]}"
            says "grading 1 of 3"
            diff -r -x edited -x index.html whole out || fail "$file was not mended after $damage"
        done
    done
    cut_short out/.cs344/class.json
    expect 0 "${command[@]}"
    [[ ! -s $scratch/err ]] || fail "a whole report was made again"
    diff -r -x edited whole out
}

run_test "$@"
