#!/usr/bin/env bash
# Which students `cs344 class` finds in a download, and which file of each. Nothing is compiled.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
need zip

# Merging grades nobody, and still writes everyone's row.
look_at() {
    rm -rf out
    expect 3 class scan "$@" --output out --merge
    says "still to be graded"
}

test_canvas() {
    put in/adaone_101_9001_student_func.cu
    put in/bobtwo_LATE_102_9002_STUDENT.CU
    put in/cythree_103_9003_student_func.cu
    put in/cythree_LATE_103_9010_student_func-1.cu
    put in/cythree_103_9004_notes.pdf
    put inner/src/scan.cu
    put inner/__MACOSX/src/._scan.cu
    pack in/deefour_104_9005_homework.zip inner
    put in/evefive_105_9006_essay.pdf
    put in/faysix_106_link.html
    put in/adaone_107_9007_my_1_2_scan.cu.txt
    put in/LATE_anon_x7Yz2_9008_student_func.cu
    put in/__MACOSX/._adaone_101_9001_student_func.cu
    put in/.DS_Store
    look_at in
    mv out/grades.csv from_folder.csv
    pack canvas.zip in
    look_at canvas.zip
    cmp from_folder.csv out/grades.csv

    rows 'map(.id) == ["101", "107", "", "102", "103", "104", "105", "106"]'
    rows '.[1].file == "my_1_2_scan.cu.txt"'
    row anon_x7Yz2 '.late == "yes" and .file == "student_func.cu"'
    row bobtwo '.late == "yes" and .file == "STUDENT.CU"'
    row cythree '.late == "yes" and .file == "student_func-1.cu" and (.note | contains("earlier"))'
    row deefour '.late == "no" and .file == "homework.zip/src/scan.cu"'
    row evefive '.first_finding == "no_file" and .score == "" and (.message | contains("essay.pdf"))'
    row faysix '.verdict == "error" and .first_finding == "no_file"'
    rows 'all(.guess == "")'
    [[ $(cat out/canvas.csv) == "Student,ID,SIS User ID,SIS Login ID,Section,scan" ]]
}

test_two_downloads_from_canvas() {
    put in/first/ada_1_10_student_func.cu
    put in/first/bo_2_20_student_func.cu
    put in/first/cy_3_30_student_func.cu
    put in/first/di_4_40_essay.pdf
    cp -r in/first in/again
    rm in/again/cy_*
    put in/again/ada_LATE_1_11_student_func-1.cu
    put in/again/ed_LATE_5_50_student_func.cu
    look_at in
    rows 'map([.student, .id, .file, .late]) == [["ada", "1", "student_func-1.cu", "yes"], ["bo", "2", "student_func.cu", "no"],
          ["cy", "3", "student_func.cu", "no"], ["di", "4", "", "no"], ["ed", "5", "student_func.cu", "yes"]]'
    row ada '.note == "student_func.cu is an earlier attempt" and .guess == ""'
    cp out/grades.csv both.csv

    # One still zipped, with a folder around it; and then one at the top.
    mkdir wrapped && mv in/again wrapped/submissions
    pack "in/submissions (1).zip" wrapped
    look_at in
    cmp both.csv out/grades.csv
    mv in/first/* in && rmdir in/first
    look_at in
    cmp both.csv out/grades.csv
}

test_own_folders_with_names_like_those_of_canvas() {
    local name student number=1000
    for name in ps_3_1_scan.cu ps_3_1_STUDENT.cu STUDENT_3_1_scan.cu hw_3_NUMBER_scan.cu hw_NUMBER_1_scan.cu; do
        rm -rf in
        for student in ada bo cy; do
            number=$((number + 1))
            put "in/$student/$(sed "s/STUDENT/$student/; s/NUMBER/$number/" <<<"$name")"
        done
        look_at in
        rows 'map(.student) == ["ada", "bo", "cy"]'
    done
}

test_the_entry_point_comes_before_the_attempt() {
    local blur="void your_gaussian_blur() {}"
    put in/doe_1_10_student_func.cu
    put in/doe_LATE_1_11_student_func-1.cu "$blur"
    put in/roe_2_20_student_func.cu
    put in/roe_2_21_student_func-1.cu
    put in/roe_2_22_student_func-2.cu "$(cat "$root/problem_sets/scan/student_func.cu")"
    put in/poe_3_30_student_func.cu "$blur"
    put in/poe_3_31_student_func-1.cu
    put first/scan.cu
    put second/scan.cu "$blur"
    pack in/zoe_4_40_work.zip first
    pack in/zoe_4_41_work-1.zip second
    put in/moe_5_50_student_func.cu "$blur"
    look_at in
    row doe '.file == "student_func.cu" and .late == "no" and (.guess | contains("no answer to this set"))'
    row roe '.file == "student_func-1.cu" and .guess != ""'
    row poe '.file == "student_func-1.cu" and .guess == ""'
    row zoe '.file == "work.zip/scan.cu"'
    row moe '.guess | contains("does not seem to define your_exclusive_scan")'
}

test_a_copy_that_was_set_aside() {
    put in/ada/student_func.cu
    put in/ada/old/student_func.cu
    put in/bo/scan.cu
    put in/bo/Backup_2/student_func.cu
    put in/cy/golden/scan.cu
    put in/cy/bold/scan.cu
    put in/di/old/scan.cu
    look_at in
    row ada '.file == "student_func.cu" and .guess == "student_func.cu was graded, and not old/student_func.cu."'
    row bo '.file == "scan.cu"'
    row cy '.first_finding == "ambiguous"'
    row di '.file == "old/scan.cu" and .guess == ""'
    sed '/class="parts"/q' out/index.html | grep -qF "and not old/student_func.cu" || fail "the guess is not at the top"
    grep -qF "and not old/student_func.cu" out/reports/ada.html
}

test_what_only_looks_like_another_version() {
    local skeleton=$root/problem_sets/scan/student_func.cu
    put work/scan.cu
    put work/old/student_func.cu
    mkdir in && pack in/ada_1_10_Archive.zip work
    put in/bo_2_20_scan_final.cu
    sed 's/$/\r/; 1s/^/\/\/ mine\n/' "$skeleton" >in/bo_2_21_student_func.cu
    put work/student/scan/student_func.cu
    put work/problem_sets/scan/student_func.cu
    pack in/cy_3_30_course.zip work
    put work/tests/ps3/student_func.cu
    pack in/di_4_40_work.zip work
    put in/ed_5_50_student_func.cu $'#include "step-1.cuh"\n#include "step-2.cuh"\n#include "late.h"\nvoid your_exclusive_scan() {}'
    put in/ed_5_51_step-1.cuh "#error the first step"
    put in/ed_5_52_step-2.cuh "int two;"
    put in/ed_LATE_5_53_late.h "int late;"
    look_at in
    rows 'map(.file) == ["Archive.zip/scan.cu", "scan_final.cu", "course.zip/student/scan/student_func.cu",
                         "work.zip/tests/ps3/student_func.cu", "student_func.cu"]'
    row bo '.guess == ""'
    rm in/{ada,bo,cy,di}_*
    expect 0 class scan in --output out --no-sandbox
    row ed '.late == "yes" and (.message | contains("the first step"))'
}

test_numbers_around_an_id() {
    put in/group_1_501_9001_student_func.cu
    put in/group_2_LATE_502_9002_student_func.cu
    put in/cs_344_503_9003_student_func.cu
    put in/ada_504_9004_2_scan.cu
    put in/bo_505_9005_20261231_scan.cu
    look_at in
    row group_1 '.id == "501" and .file == "student_func.cu" and .guess != ""'
    row group_2 '.id == "502" and .late == "yes" and .guess == ""'
    row cs '.guess | contains("344 was taken for the ID")'
    row bo '.id == "505" and .file == "20261231_scan.cu"'

    printf 'Student,ID,Section\nAl,501,\nBea,502,\nCy,503,\nAda,504,\nBo,505,\n' >roster.csv
    look_at in --roster roster.csv
    rows 'map(.id) == ["504", "501", "502", "505", "503"]'
    row Cy '.guess | contains("filed as \u0027cs_344\u0027")'
    row Bo '.guess == ""'
}

test_moodle() {
    put "in/Zoë Ünïcode_11_assignsubmission_file/student_func.cu"
    put "in/学生 一_12_assignsubmission_file_/作业.cu"
    put "in/Flat, Name_13_assignsubmission_file_scan.cu"
    put "in/Flat, Name_13_assignsubmission_file_helper.h" "int helper;"
    put "in/Text Only_14_assignsubmission_onlinetext/onlinetext.html"
    put in/$'Old Z\x81p_15_assignsubmission_file/a.cu'
    pack moodle.zip in
    LC_ALL=C look_at moodle.zip
    rows 'length == 5'
    row "Zoë Ünïcode" '.id == "11" and .file == "student_func.cu"'
    row "学生 一" '.file == "作业.cu"'
    row "Flat, Name" '.file == "scan.cu"'
    row "Old Züp" '.file == "a.cu"'
    row "Text Only" '.first_finding == "no_file"'
    echo "11,,,,50,on paper" >>out/adjustments.csv
    expect 3 class scan moodle.zip --output out --merge
    csv_to_json out/canvas.csv | jq -e 'map([.Student, .ID, .scan]) == [["Zoë Ünïcode", "", "50"]]'
}

test_folders_and_files() {
    put in/class/plain.cu
    put in/class/plain_late_LATE.cu
    put in/class/student-1.cu
    put in/class/again.cu
    put "in/class/again (2).cu"
    put in/class/tries/attempt9/scan.cu
    put in/class/tries/attempt10/scan.cu
    put in/class/renamed/scan.cpp
    put in/class/two/first.cu
    put in/class/two/second.cu
    put in/class/copies/a.cu "void your_exclusive_scan() {}"
    put in/class/copies/b.cu "void your_exclusive_scan() {}"
    put in/class/backup/student_func.cu
    put in/class/backup/old.cu
    put in/class/split/main.cu '#include "work.cu"'
    put in/class/split/work.cu
    put in/class/split/scratch.cu "int main() {}"
    put in/class/whole/student/scan/student_func.cu
    put in/class/whole/student/blur/student_func.cu "void blur() {}"
    put in/class/whole/reference/scan/solution.cu
    put in/class/whole/problem_sets/scan/student_func.cu "$(cat "$root/problem_sets/scan/student_func.cu")"
    put in/class/blank/student_func.cu ""
    mkdir in/class/nothing
    put deep/student.cu
    mkdir middle
    pack middle/inner.zip deep
    tar -czf in/class/nested.tar.gz -C middle .
    mv in/class/student-1.cu in/class/pupil-1.cu
    pack class.zip in
    look_at class.zip

    rows 'length == 13'
    row plain '.file == "plain_late_LATE.cu" and .late == "yes"'
    row pupil-1 '.file == "pupil-1.cu"'
    row again '.file == "again (2).cu"'
    row tries '.file == "attempt10/scan.cu"'
    row renamed '.file == "scan.cpp"'
    row two '.first_finding == "ambiguous" and (.message | endswith("first.cu, second.cu"))'
    row copies '.file == "a.cu"'
    row backup '.file == "student_func.cu" and .note == "old.cu was passed over"'
    row split '.file == "main.cu"'
    row whole '.file == "student/scan/student_func.cu"'
    row blank '.first_finding == "unreadable" and (.message | startswith("student_func.cu is empty"))'
    row nothing '.first_finding == "no_file"'
    row nested '.file == "nested.tar.gz/inner.zip/student.cu"'
}

test_a_class_of_one() {
    put in/ada/student_func.cu
    put in/ada/old.cu
    look_at in
    row ada '.file == "student_func.cu"'
    rows 'length == 1'
}

test_archives_stay_in_bounds() {
    put in/good.cu
    put secret.cu
    tar -cPf in/climber.tar --transform 's,^,../../../my work/planted-,' secret.cu
    tar -cPf in/absolute.tar --transform "s,^,$PWD/planted-," secret.cu
    mkdir in/linker links large
    ln -s "$PWD/secret.cu" in/linker/student_func.cu
    ln -s "$PWD/secret.cu" links/student_func.cu
    pack in/zipped_link.zip links
    truncate -s 300M large/zeros.bin
    tar -cSf in/large.tar -C large .
    put in/damaged.zip "not a zip"
    truncate -s 5M in/long.cu
    put level/student_func.cu
    for _ in 1 2 3 4 5; do
        pack next.zip level
        mkdir level
        mv next.zip level/
    done
    mv level/next.zip in/onion.zip
    look_at in

    [[ -z $(find "$scratch" -name 'planted-*') ]] || fail "an archive wrote outside its folder"
    rows 'map(select(.student != "good")) | length == 8 and all(.first_finding == "unreadable")'
    row climber '.message | contains("leaves its archive")'
    row absolute '.message | contains("leaves its archive")'
    row linker '.message | contains("is a link")'
    row zipped_link '.message | contains("is a link")'
    row large '.message | contains("expands past 256 MiB")'
    row damaged '.message | contains("cannot be opened")'
    row long '.message | contains("4 MiB")'
    row onion '.message | contains("too many other archives")'
}

test_names_stay_text() {
    put 'in/=SUM(1,2).cu'
    put 'in/+plus/-minus.cu'
    put 'in/@at;=1.cu'
    put 'in/<b>"bold".cu'
    put in/$'bell\a\e[2J\nline.cu'
    put in/Twin.cu
    put in/twin.cu
    look_at in
    row "'=SUM(1,2)" true
    row "'+plus" ".file == \"'-minus.cu\""
    row "'@at;'=1" true
    row '<b>"bold"' true
    rows 'length == 7 and all(.[][]; test("^[=+@-]") | not)'
    rows 'map(.report | ascii_downcase) | unique | length == 7'
    echo '"SUM(1,2)",,,,5,=1+<b>1' >>out/adjustments.csv
    expect 3 class scan in --output out --merge
    cat out/{canvas,changes}.csv >both.csv
    [[ $(grep -c "'=SUM" both.csv) == 2 ]] || fail "a name became a formula"
    ! grep -qF '+<b>' out/index.html out/reports/*.html || fail "a reason became markup"
    grep -qF '&lt;b&gt;&quot;bold' out/index.html
    ! grep -qaE $'\e|<b>"bold' out/index.html out/*.csv || fail "a name became markup"
    omits $'\e'
}

test_wrong_usage() {
    put in/ada.cu
    mkdir empty taken
    put taken/grades.csv mine
    put cut.zip "PK"
    expect 2 class scan in
    complains "--output"
    expect 2 class scan missing --output out
    complains "cannot read missing"
    expect 2 class scan empty --output out
    complains "no submissions"
    expect 2 class scan cut.zip --output out
    complains "Is the download complete?"
    expect 2 class scan in --output in
    expect 2 class scan in --output taken
    complains "would be overwritten"
    expect 2 class scan in --output out --devices 0,0
    expect 2 class scan in --output out --shard 2/2
    [[ ! -e out && $(cat taken/grades.csv) == mine ]]

    expect 3 class scan in --output out --devices 0,1
    complains "ask for a GPU"
    expect 2 class blur in --output out
    complains "holds the grades for scan"
    echo '{"format": 2}' >out/.cs344/class.json
    expect 2 class scan in --output out
    complains "a newer cs344"
    [[ $(cat out/.cs344/class.json) == '{"format": 2}' ]]
}

test_refuses_without_a_sandbox() {
    put in/ada.cu
    put bin/bwrap $'#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1'
    chmod +x bin/bwrap
    PATH=$PWD/bin:$PATH expect 3 class scan in --output out
    complains "No permissions"
    complains "--no-sandbox"
    [[ ! -e out/grades.csv ]]

    put in/ada.cu "#error unfinished"
    PATH=$PWD/bin:$PATH expect 0 class scan in --output out --no-sandbox
    says "without a sandbox"
    row ada '.score == "0" and .first_finding == "compile_error"'
}

run_test "$@"
