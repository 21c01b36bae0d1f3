#!/usr/bin/env bash
# A class of 40 goes from a download and its rosters to the files that Canvas and Moodle import.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# hand_in NUMBER FILE_NAME TEXT [LATE_]
hand_in() {
    put "in/pupiln${1}_${4:-}$((500 + $1))_$((9000 + attachments++))_$2" "$3"
}

make_rosters() {
    local number late
    printf '\xef\xbb\xbfStudent,ID,SIS User ID,SIS Login ID,Section,Scan (7)\r\n    Points Possible,,,,,10.00\r\n' >canvas.csv
    echo 'Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)' >moodle.csv
    for number in {1..40}; do
        late=""
        ((number != 9)) || late=" - 2 days 3 hours late"
        ((number != 10)) || late=" - 20 mins 5 secs late"
        printf '"Pupil, N%d",%d,,p%d,A,\r\n' "$number" $((500 + number)) "$number" >>canvas.csv
        echo "Participant $number,N$number Pupil,p$number@example.org,Submitted$late,,100.00,-" >>moodle.csv
    done
}

make_download() {
    local right wrong="#error your_exclusive_scan is not ready" attachments=0 number
    right=$(cat "$solution")
    hand_in 1 student_func.cu "$right"
    hand_in 1 student_func-1.cu "void your_gaussian_blur() {}"
    put in/group_1_502_8000_student_func.cu "$right"
    put work/student_func.cu "$right"
    put work/old/student_func.cu
    pack in/pupiln3_503_8001_work.zip work
    hand_in 4 essay.pdf ""
    hand_in 5 student_func.cu "$right" LATE_
    hand_in 6 student_func.cu "$right" LATE_
    hand_in 7 student_func.cu "$right" LATE_
    hand_in 8 student_func.cu "$wrong"
    hand_in 9 student_func.cu "$right"
    hand_in 10 student_func.cu "$right"
    hand_in 11 student_func.cu "$(sed 's/getenv("MISTAKES")/"inclusive"/' "$fixtures/mistakes.cu")"
    for number in {12..38}; do
        hand_in "$number" student_func.cu "$wrong"
    done
    pack submissions.zip in
}

test_a_class_of_forty() {
    need zip unzip
    need_sandbox
    make_rosters
    make_download
    sed 's/^# seed =/seed = 987654321987/' "$root/docs/examples/recommended.key" >scan.key
    put out/policy.ini $'[late]\npercent_per_day = 10\nmost_percent = 40\ngrace_hours = 1'
    put out/adjustments.csv 'student,days_late,extension_days,score,reason
p6,2,2,,"ill, with a note"
507,9,,,
N8 Pupil,,,55.5,right but for the first line'
    expect 0 class scan submissions.zip --output out --key scan.key --assignment Scan \
        --roster canvas.csv --roster moodle.csv
    prints "40 students: 8 passed, 29 failed, 3 not graded."
    omits "public seed"

    local grades='{"1": 100, "2": 100, "3": 100, "5": 90, "6": 100, "7": 60, "8": 55.5, "9": 70, "10": 100, "11": 85} +
                  ([range(12; 39) | {(tostring): 0}] | add)'
    table out/canvas.csv "map({(.ID | tonumber - 500 | tostring): (.[\"Scan (7)\"] | tonumber * 10)}) | add == $grades"
    table out/moodle.csv "map({(.Identifier[12:]): (.Grade | tonumber)}) | add == $grades"
    rows 'map(select(.guess != "") | .id) | sort[:4] == ["501", "502", "503", "505"]'
    row "Pupil, N7" '.earned == "100" and .adjustment == "9 days late: 40% of 100 points, which takes off 40."'
    row "Pupil, N11" '.deducted == "15" and .earned == "85"'
    rows 'map(select(.first_finding == "no_submission") | .id) == ["539", "540"]'

    # Canvas takes the first two numbers of a name for the student and the attachment.
    unzip -Z1 out/canvas-feedback.zip | jq -eRs '[splits("\n") | [splits("_") | tonumber?][:2] | select(. != [])] |
        length == 38 and (map(.[0]) | sort) == [range(501; 539)] and any(. == [502, 8000])'
    unzip -p out/moodle-feedback.zip '*_6_assignsubmission_file_/feedback.html' >page.html
    grep -qF "Pupil, N6" page.html
    grep -qF "An extension of 2 days: ill, with a note" page.html

    grep -qF "Submissions like a public file: 8." out/index.html || fail "the copies of the solution went unseen"
    grep -qF "Pupil, N9" out/similarity/index.html
    ! grep -rqi similarity out/reports || fail "a student's page tells of it"

    sed -i 's/per_day = 10/per_day = 5/' out/policy.ini
    expect 0 class scan submissions.zip --output out
    [[ ! -s $scratch/err ]] || fail "something was graded again"
    [[ $(grep -c Changed: "$scratch/out") == 2 ]] || fail "not two changes"
    prints "Changed: Pupil, N9: from 70 to 85"
    [[ $(grep -c 'grade: 85 of 100' out/reports/pupiln9_509.html) == 1 ]]
}

run_test "$@"
