#!/usr/bin/env bash
# Rosters, and the files that go back to Canvas and Moodle. Overrides stand in for grading.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
need zip unzip

CANVAS='Student,ID,SIS User ID,SIS Login ID,Section,Blur (77),PS3: scan (78),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"Doe, Jane",101,S1,jdoe,A,9.00,,90.00
"Ünï, Zoë",102,S2,zuni,A,8.00,3.00,80.00
"Poe, Al",103,S3,apoe,B,,EX,
"Roe, Bo",104,S4,broe,B,,,
"Student, Test",999,,f00,A,,,'

MOODLE='Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Jane Doe",jdoe@example.org,"Submitted for grading",,50.00,Yes,"Monday, 5 October 2026, 9:00 AM",-,"Two
lines"
"Participant 12","Zoë Ünï",z@example.org,"Submitted for grading - 1 day 2 hours late",,50.00,Yes,"Wednesday, 7 October 2026, 2:00 AM",-,
"Participant 14","Bo Roe",broe@example.org,"No submission - Assignment is overdue by: 9 days",,50.00,Yes,-,-,'

# merge ARGUMENT...: Jane has 80, and Zoë 50.
merge() {
    rm -rf out
    put out/adjustments.csv $'student,score,reason\njdoe,80,on paper\nZoë Ünï,50,on paper\n'"${more:-}"
    expect 3 class scan in --output out --merge "$@"
}

canvas_download() {
    put in/doejane_101_9001_student_func.cu
    put in/nzo_LATE_102_9002_student_func.cu
    put in/poeal_103_9003_student_func.cu
    put in/gone_105_9005_student_func.cu
}

moodle_download() {
    put "in/Jane Doe_11_assignsubmission_file/student_func.cu"
    put "in/Zoë Ünï_12_assignsubmission_file/student_func.cu"
}

test_canvas() {
    canvas_download
    put roster.csv "$CANVAS"
    more=$'103,10,on paper\n105,10,on paper' merge --roster roster.csv
    rows 'map(.student) == ["Doe, Jane", "gone", "Poe, Al", "Roe, Bo", "Ünï, Zoë"] and all(.guess == "")'
    row "Roe, Bo" '.id == "104" and .first_finding == "no_submission" and .score == ""'
    diff - out/canvas.csv <<'END'
Student,ID,SIS User ID,SIS Login ID,Section,PS3: scan (78)
"Doe, Jane",101,S1,jdoe,A,16
"Ünï, Zoë",102,S2,zuni,A,10
END
    prints "Poe, Al is excused" && prints "gone is not on Canvas's roster"
    prints "replaces 1 other grade" && prints "scaled to that from 100" && prints "since it names the set"
    [[ $(unzip -Z1 out/canvas-feedback.zip | head -1) == doejane_101_9001_feedback.html ]]
    unzip -p out/canvas-feedback.zip 'doejane*' | cmp - out/reports/doejane_101.html
    grep -qF '<b>Doe, Jane</b>' out/reports/doejane_101.html

    merge --roster roster.csv --assignment "ps3: Scna"
    prints "has no assignment 'ps3: Scna'"
    table out/canvas.csv 'map([.Student, .["ps3: Scna"]])[:2] == [["Points Possible", "100"], ["Doe, Jane", "80"]]'
}

test_moodle() {
    moodle_download
    put sheet.csv "$MOODLE"
    merge --roster sheet.csv
    diff - out/moodle.csv <<'END'
Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade)
Participant 11,Jane Doe,40.00,50.00,"Monday, 5 October 2026, 9:00 AM",-
Participant 12,Zoë Ünï,25.00,50.00,"Wednesday, 7 October 2026, 2:00 AM",-
END
    rows 'map([.id, .late]) == [["14", "no"], ["11", "no"], ["12", "yes"]]'
    [[ $(LC_ALL=C.UTF-8 unzip -Z1 out/moodle-feedback.zip) == \
        $'Jane Doe_11_assignsubmission_file_/feedback.html\nZoë Ünï_12_assignsubmission_file_/feedback.html' ]]

    put sheet.csv $'Last modified (grade),Maximum Grade,Full name,Identifier,Grade\n-,1.0E+01,Jane Doe,Participant 11,\n-,10,Zoë Ünï,Participant 12,'
    sed -i '1s/$/,Email/; 2s/$/,jdoe@example.org/' sheet.csv
    merge --roster sheet.csv
    table out/moodle.csv 'map([.Identifier, .Grade]) == [["Participant 11", "8.00"], ["Participant 12", "5.00"]]'

    put sheet.csv 'ID;Name;E-Mail;Status;Bewertung;Bestwertung;"Zuletzt geändert (Bewertung)";Kommentar
Teilnehmer/in11;Jane Doe;jdoe@example.org;Abgegeben;7,00;10,00;-;
Teilnehmer/in12;Zoë Ünï;z@example.org;Abgegeben;7,00;10,00;-;'
    merge --roster sheet.csv
    table out/moodle.csv 'map([.ID, .Bewertung, .["Zuletzt geändert (Bewertung)"]]) ==
        [["Teilnehmer/in11", "8,00", "-"], ["Teilnehmer/in12", "5,00", "-"]]'
}

test_as_they_are_saved() {
    canvas_download
    put plain.csv "$CANVAS"
    merge --roster plain.csv
    mv out/canvas.csv expected.csv
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain.csv; } >windows.csv
    sed -E 's/, /@ /; s/,/;/g; s/@/,/; s/\./,/g; s/"//g' plain.csv >semicolons.csv
    { printf 'My class\n\n' && sed 's/$/,,/' plain.csv && echo ,,,; } >titled.csv
    sed -E '1s/Student/LastName,FirstName/; 2,3s/^([^,]*)/\1,/; s/"(.*), (.*)"/\1,\2/' plain.csv >split.csv
    for roster in windows semicolons titled split; do
        merge --roster $roster.csv
        diff expected.csv out/canvas.csv || fail "$roster.csv gives other grades"
    done
}

# refused TEXT COMPLAINT
refused() {
    printf '%b' "$1" >bad.csv
    expect 2 class scan in --output out --roster bad.csv
    complains "$2"
    [[ ! -e out ]] || fail "the folder was made"
}

test_mistakes_are_refused() {
    canvas_download
    refused '' "neither a gradebook"
    refused 'name,grade\nJane,1\n' "neither a gradebook"
    refused 'Student,ID\n' "no students"
    refused 'Student,ID\nZo\xeb,101\n' "save it as CSV UTF-8"
    refused 'Student,ID\nJane,1.01E+02\n' "line 2 has no ID"
    refused 'Student,ID\nJane,101\n\nAl,101\n' "lines 2 and 4"
    refused 'Student,ID\nDoe, Jane,101\n' "line 2 has more cells"
    refused 'Student,ID\nJane,7\n' "another course"
    refused "${MOODLE//50.00/Good}" "graded in points"
    refused "Student,ID\n$(seq -f 'A,%g' 5000)" "5,000 rows"
    truncate -s 17M large.csv
    expect 2 class scan in --output out --roster large.csv
    complains "16 MiB"
    rm -r in && moodle_download
    refused "${MOODLE//Participant 1/Participant 2}" "another assignment"
}

test_logins_are_certain_and_names_are_guesses() {
    put in/JDOE/scan.cu
    put "in/zoe uni/scan.cu"
    put in/someone/scan.cu
    put roster.csv "$CANVAS"
    put sheet.csv "$MOODLE"
    merge --roster roster.csv --roster sheet.csv
    rows 'length == 5'
    row "Doe, Jane" '.id == "101" and .guess == ""'
    row "Ünï, Zoë" '.guess | contains("by the name alone")'
    table out/canvas.csv 'map(.ID) == ["101", "102"]'
    table out/moodle.csv 'map(.Identifier) == ["Participant 11", "Participant 12"]'

    put twins.csv $'Student,ID,SIS Login ID\n"Doe, Jane",1,jdoe\n"Uni, Zoe",2,\n"Uni, Zoe",3,'
    expect 3 class scan in --output twins --merge --roster twins.csv
    table twins/grades.csv 'map(select(.student == "zoe uni") | .id) == [""]'
}

run_test "$@"
