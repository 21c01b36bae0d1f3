#!/usr/bin/env bash
# What an instructor adds to a class's folder, and what a rerun keeps and tells. Nothing is compiled.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

rerun() {
    expect 3 class scan in --output out --merge "$@"
}

# refused FILE TEXT COMPLAINT
refused() {
    put "out/$1" "$(printf '%b' "$2")"
    expect 2 class scan in --output out
    complains "$3"
    rm "out/$1"
}

test_mistakes_are_refused() {
    put in/ada_1_10_scan.cu
    put in/ada_2_20_scan.cu
    put in/bobby_3_30_scan.cu
    put in/1023.cu
    local heading='student,set,days_late,extension_days,score,reason\n'
    refused adjustments.csv "${heading}boby,,,,5,why" "line 2: there is no student 'boby'. Did you mean 'bobby'?"
    refused adjustments.csv "${heading}3102,,,,5,why" "there is no student"
    refused adjustments.csv "${heading}ada,,,,5,why" "more than one student"
    refused adjustments.csv "${heading}3,,,,5," "give a reason"
    refused adjustments.csv "${heading}3,,,,800,why" "from 0 to 100, not '800'"
    refused adjustments.csv "${heading}3,,,,50%,why" "not '50%'"
    refused adjustments.csv "${heading}3,,,,,why" "has no days_late"
    refused adjustments.csv "${heading}3,blur,,,5,why" "'blur' is not graded here"
    refused adjustments.csv "${heading}3,,,,5,why\nbobby,,,,6,why" "line 3: this student has score"
    refused adjustments.csv 'student,scroe\n3,5' "Did you mean 'score'?"
    refused policy.ini '[late]\npercent_a_day = 5' "line 2"
    refused policy.ini '[late]\npercent = 110' "from 0 to 100"
    refused policy.ini '[policy]\nformat = 2' "newer cs344"
}

test_a_rerun_remembers() {
    put in/ada_1_10_scan.cu
    put keys/scan.key $'[key]\nseed = 77\n[weights]\ncourse = 10'
    put roster.csv $'Student,ID,Week 3 (5)\nAda,1,\nBo,2,'
    put out/adjustments.csv $'student;score;reason\r\n1;7,5;on paper\r'
    rerun --key keys/scan.key --assignment "Week 3" --roster roster.csv
    omits "public seed"
    rm roster.csv
    mkdir moved && mv in keys out moved && cd moved
    rerun
    omits "Changed:"
    rows 'map([.student, .score, .max_score]) == [["Ada", "7.5", "60"], ["Bo", "", ""]]'
    table out/canvas.csv 'map(.["Week 3 (5)"]) == ["7.5"]'

    rm keys/scan.key
    expect 2 class scan in --output out
    complains "keys/scan.key, which is gone"
    rerun --forget
    prints "public seed"
    rerun
    rows 'map([.student, .max_score]) == [["ada", "100"]]'
    table out/canvas.csv 'map(.scan) == ["7.5"]'
}

test_no_change_is_silent() {
    put in/ada.cu
    put in/bo.cu
    put out/adjustments.csv $'student,score,reason\nada,10,why\nbo,20,why'
    rerun
    omits "Changed:" && omits "edited"
    put out/reports/mine.json '{}'
    sed -i 's/^ada,,10/ada,,99/' out/grades.csv
    echo "cy,,,,,5" >>out/canvas.csv
    cp out/grades.csv mine.csv
    rm in/bo.cu
    put out/adjustments.csv $'student,score,reason\nada,30,why'
    rerun
    prints "Changed: ada: from 10 to 30"
    prints "Changed: bo: from 20 to no grade, and no longer in the class"
    grep -qF "ada: from 10 to 30" out/index.html
    prints "is kept as edited/1-grades.csv"
    cmp mine.csv out/edited/1-grades.csv
    grep -q '^cy' out/edited/1-canvas.csv
    [[ $(cd out/reports && echo *) == "ada.html ada.json mine.json" ]]

    echo again >>out/grades.csv
    rerun
    omits "Changed:"
    cmp mine.csv out/edited/1-grades.csv
    grep -q again out/edited/2-grades.csv
    table out/changes.csv 'map([.student, .before, .after]) == [["ada", "10", "30"], ["bo", "20", ""]]'
}

test_missing_work() {
    put in/adal_1_10_scan.cu
    put roster.csv $'Student,ID\n"Ada, L",1\nBo,2\nCy,3'
    put out/policy.ini $'[missing]\nscore = 0'
    put out/adjustments.csv $'student,extension_days,reason\nCy,7,ill'
    rerun --roster roster.csv
    rows 'map(.score) == ["", "0", ""]'
    # Bo may be in the group.
    mv in/adal_1_10_scan.cu in/ada_1_10_scan.cu
    rerun
    prints "The score for missing work is not given"
    rows 'map(.score) == ["", "", ""]'
}

test_a_download_and_a_worksheet_of_different_ages() {
    put "in/Ada_1_assignsubmission_file/scan.cu" "#error late"
    put sheet.csv 'Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)
Participant 1,Ada,No submission - Assignment is overdue by: 3 days 2 hours,,100,-
Participant 2,Bo,Submitted for grading,,100,-
Participant 3,Cy,No submission,70,100,-
Participant 4,Di,No submission,,100,-'
    put out/policy.ini $'[late]\npercent_per_day = 10\n[missing]\nscore = 0'
    expect 0 class scan in --output out --roster sheet.csv --no-sandbox
    row Ada '.late == "yes" and (.adjustment | startswith("4 days late")) and (.guess | contains("older than this work"))'
    prints "Moodle has work by Bo" && prints "Cy is not in this download, but has a grade"
    table out/moodle.csv 'map(.["Full name"]) == ["Ada", "Di"]'
}

test_a_term_week_by_week() {
    put one/smithjohn_1_10_blur.cu
    put two/smithjohn_2_20_scan.cu
    put term.key $'[key]\nseed = 77\n[weights]\ncourse = 10'
    put roster.csv $'Student,ID\n"Smith, John",1\n"Smith, John",2'
    put term/adjustments.csv $'student,set,extension_days,score,reason\n1,blur,,9,why\n2,scan,,4,why
1,,2,,why\n1,scan,5,,why\nleft,,2,,why'
    expect 3 class blur one --output term --term --key term.key --roster roster.csv --merge
    expect 3 class scan two --output term --merge
    prints "The key is the one that the term" && prints "adjustments.csv has 'left'"
    table term/scan/grades.csv 'map([.student, .max_score]) == [["Smith, John", ""], ["Smith, John", "60"]]'
    table term/grades.csv 'map([.id, .total]) == [["1", "9"], ["2", "4"]]'

    put term/scan/adjustments.csv $'student,score,reason\n2,5,why'
    expect 2 class scan two --output term
    complains "is not read in a term"
}

test_a_term() {
    put "one/Ada L_11_assignsubmission_file/scan.cu"
    put "two/Ada L_21_assignsubmission_file/blur.cu"
    put "two/Bo_22_assignsubmission_file/blur.cu"
    put term/adjustments.csv $'student,set,score,reason\nAda L,scan,10,why\nAda L,blur,20,why\nBo,blur,5,why'
    expect 2 class scan one blur --output term
    complains "each SET needs"
    expect 2 class scan one blur two --output term --assignment A
    complains "once for each set"
    put sheet.csv $'Identifier,Name,Grade,Maximum Grade,Last modified (grade)\nParticipant 11,Ada L,,100,-'
    expect 2 class scan one blur two --output term --roster sheet.csv
    complains "one worksheet from Moodle for each set"

    expect 3 class scan one blur two --output term --assignment A --assignment B --merge
    table term/grades.csv 'map([.student, .scan, .blur, .total]) == [["Ada L", "10", "20", "30"], ["Bo", "", "5", "5"]]'
    table term/blur/canvas.csv 'map(.B) == ["20", "5"]'
    grep -qF 'href="blur/reports/Bo_22.html"' term/index.html

    # A later week, and one set again by its own folder.
    echo "Bo,histogram,1,why" >>term/adjustments.csv
    expect 3 class histogram two --output term --merge
    sed -i 's/scan,10/scan,11/' term/adjustments.csv
    expect 3 class scan one --output term/scan --merge
    table term/grades.csv 'map(.total) == ["31", "6"]'
}

run_test "$@"
