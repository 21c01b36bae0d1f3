#!/usr/bin/env bash
# The autograder, in a copy of Gradescope's layout.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

also_shown=()

# Runs a command with /autograder and /opt laid out, no network, and 768 MB for each process.
in_the_box() {
    local mounts=() folder
    # The folders above a mount would be for root alone.
    for folder in "${also_shown[@]}"; do
        mounts+=(--dir "$folder")
    done
    for folder in /usr /etc /var /bin /sbin /lib /lib64 "$(dirname "$(readlink -f "$CS344_NVCC")")/.." "${also_shown[@]}"; do
        mounts+=(--ro-bind-try "$folder" "$(realpath --no-symlinks "$folder")")
    done
    bwrap --unshare-net --unshare-pid --die-with-parent --proc /proc --dev /dev --perms 1777 --tmpfs /tmp \
        --bind opt /opt --bind autograder /autograder "${mounts[@]}" --chdir /autograder --clearenv \
        --setenv PATH "/usr/bin:/bin:$(dirname "$(readlink -f "$CS344_NVCC")")" --setenv HOME /tmp \
        prlimit --data=768000000 --cpu=300 "$@" >"$scratch/out" 2>"$scratch/err"
}

results() {
    jq -e "$1" autograder/results/results.json >/dev/null ||
        fail "not true: $1 in $(cat autograder/results/results.json)"
}

submit() {
    rm -rf autograder/submission/* autograder/results/*
    put "autograder/submission/$1" "$2"
    in_the_box ./run_autograder || fail "run_autograder failed"
}

# unpack KEY_TEXT
unpack() {
    need unzip prlimit
    ((EUID == 0)) || skip "Gradescope runs it as root"
    need_sandbox
    put scan.key "$1"
    expect 0 export gradescope scan --key scan.key --output autograder.zip
    mkdir -p opt autograder/{source,submission,results}
    unzip -qo autograder.zip -d autograder/source
    cp -p autograder/source/run_autograder autograder/
}

# The build under test stands in for the one that setup.sh makes.
unpack_beside_this_build() {
    unpack "$1"
    also_shown=("$root" "$(readlink -f "$(dirname "$CS344")/..")")
    mkdir -p opt/cs344/problem_sets
    cp autograder/source/course/problem_sets/order.txt opt/cs344/problem_sets
    ln -sfn "${also_shown[1]}" opt/cs344/build
}

# Prints the solution, with a statement at the start of its entry point.
solution_that_first() {
    echo '#include <unistd.h>'
    sed "s/^    unsigned blocks =/    $1\n&/" "$solution"
}

small_key=$'[key]\nseed = 987654321987\n[weights]\ncourse = 6\nedge = 3\nsafety = 1'

test_it_grades_as_another_user() {
    unpack_beside_this_build "$small_key"
    ! grep -rqF "Hillis and Steele's scan: after" autograder || fail "the zip holds the solution"
    submit mine/STUDENT.CU "$(cat "$solution")"
    results '.score == 10 and (.output | contains("PASS") and (contains("987654321987") | not)) and
        (.tests | map([.number, .name, .score, .max_score, .status]) ==
         [["1", "course", 6, 6, "passed"], ["2", "edge", 3, 3, "passed"], ["3", "safety", 1, 1, "passed"]])'
    results '[.visibility, .stdout_visibility, .tests[].visibility] == ["visible", "hidden", "visible", "visible", "visible"]'

    put autograder/submission/mine/STUDENT-1.CU "void your_gaussian_blur() {}"
    in_the_box ./run_autograder || fail "run_autograder failed"
    results '.score == 10 and (.output | contains("A guess: mine/STUDENT.CU counts"))'

    submit essay.pdf "An essay."
    results '.score == 0 and (.output | contains("no CUDA file among: essay.pdf"))'

    # Without namespaces, the network and the files of an earlier case are within reach.
    submit student_func.cu "$(shortcut SNOOP /autograder/results/forged /autograder/source/grading.key \
        /autograder/source/course/README.md | sed 's/{"answer", .*}/{"none"}/; /sharesNetwork =/s/=.*/= false;/')"
    results '.score == 0 and (.output | contains("[no_gpu_work]") and (contains("[crash]") | not))'
}

test_points_for_speed() {
    unpack_beside_this_build "$small_key"$'\n[speed]\npoints = 4\nfull_at = 2\ncard = h100\ncase = prime\n[gradescope]\ntimeout_minutes = 1'
    ! grep -rqF "Hillis and Steele's scan: after" autograder || fail "the zip holds the solution"
    # Only the estimate in the zip can give this ratio.
    local store=autograder/source/solution-estimate.json
    jq '.estimated_us *= 1.5' $store >slower && mv slower $store
    submit student_func.cu "$(cat "$solution")"
    results '.score == 13 and (.tests | map(.score) | add) == 13 and (.tests[3] | [.name, .score, .max_score] ==
        ["speed", 3, 4] and .output == "1.5 times as fast as solution.cu, by an estimate for the H100 SXM")'
}

# It hangs in a case that only the estimate runs.
test_an_estimate_that_is_cut_off() {
    ((EUID == 0)) || skip "Gradescope runs it as root"
    need unzip
    chmod go+x "$scratch"
    small_set
    put speed.key $'[speed]\npoints = 4\ncard = t4\ncase = large\n[gradescope]\ntimeout_minutes = 0.25'
    put in/student_func.cu "#include <unistd.h>
$(sed 's/^    dim3 grid/    while (rows == 256) usleep(1000);\n&/' set/solution.cu)"
    expect 0 export gradescope ./set --key speed.key --output autograder.zip
    unzip -q autograder.zip solution-estimate.json
    rm set/solution.cu
    expect 0 autograde ./set in --key speed.key --output autograder/results/results.json
    results '.execution_time < 15 and .score == 100 and
        (.tests[3] | .score == 0 and .output == "the time for grading ran out before the estimate was made")'
}

test_deductions_and_visibility() {
    unpack_beside_this_build $'[deductions]\ninclusive_scan = 15\n[gradescope]\ntests_visibility = after_due_date\nstdout_visibility = after_published'
    submit student_func.cu "$(sed 's/sum - own/sum/; s/out\[i\] += blockOffsets\[blockIdx.x\]/if (blockIdx.x) out[i] += blockOffsets[blockIdx.x - 1]/' "$solution")"
    results '.score == 85 and (.tests | map(.score) | add) == 85 and
        (.tests[3] | [.name, .score, .max_score] == ["deduction: inclusive_scan", -15, 0])'
    results '[.visibility, .stdout_visibility] == ["visible", "after_published"] and
        all(.tests[]; .visibility == "after_due_date") and (.tests[-1].output | contains("85 of 100")) and
        (.output | contains("has been graded") and (test("85|inclusive") | not))'
    prints "85 of 100"
}

# Short naps break no limit of a case. Without the course case's place at the front, the first of
# these would leave it no time.
test_a_file_that_hangs_keeps_what_it_passed() {
    unpack_beside_this_build $'[gradescope]\ntimeout_minutes = 0.3'
    submit student_func.cu "$(solution_that_first 'while (numElems > 1024 \&\& numElems != 220480) usleep(1000);')"
    results '.execution_time < 18 and (.tests | map(.score)) == [50, 18.3, 0] and .score == 68.3 and
        (.output | contains("the time for grading ran out while the case size_1025"))'
}

test_a_compile_that_never_ends() {
    unpack_beside_this_build $'[gradescope]\ntimeout_minutes = 0.1'
    submit student_func.cu "#define TWICE(x) x x
        #define OFTEN(x) TWICE(TWICE(TWICE(TWICE(TWICE(x)))))
        __global__ void unrolled(float *x) { OFTEN(OFTEN(OFTEN(*x = sinf(*x);))) }
        $(cat "$solution")"
    results '.execution_time < 6 and .score == 0 and
        (.output | contains("ran out while the file was being compiled") and (contains("does not compile") | not))'
}

# What setup.sh has built is a handout.
check_handout() {
    local cs344=/opt/cs344/cs344
    in_the_box $cs344 start scan || fail "start"
    in_the_box $cs344 hint scan || fail "hint"
    prints "Hint 1"
    in_the_box $cs344 doctor || fail "doctor"
    cp "$solution" opt/cs344/student/scan/student_func.cu
    # shellcheck disable=SC2016
    in_the_box sh -c '"$0" grade scan --case tiny && echo q | "$0" watch scan' $cs344 || fail "grade or watch"
    prints "PASS"
}

# These two go into the course that is built already, which spares two more builds.
check_a_set_in_a_folder() {
    expect 0 export gradescope "$root/tests/authoring/transpose" --output folder.zip
    unzip -qo folder.zip -d autograder/source
    ! grep -rq throughTile autograder || fail "the zip holds the solution"
    cp -r autograder/source/course/problem_sets/{order.txt,transpose} opt/cs344/problem_sets
    in_the_box /opt/cs344/cs344 list || fail "the build failed"
    submit student_func.cu "$(cat "$root/tests/authoring/naive_transpose.cu")"
    results '.score == 100 and (.tests[3] | [.name, .score, .max_score, .status] == ["method", 0, 10, "failed"])'
    sed -i 's/in\[row/in[1000000000 + row/' opt/cs344/problem_sets/transpose/reference_calc.c
    ! in_the_box ./run_autograder || fail "a broken reference went unnoticed"
    results '.output | contains("the set transpose is at fault")'
}

check_a_set_as_the_first_release_had_them() {
    cp -r "$root/tests/released/0.1.0/reverse" opt/cs344/problem_sets
    echo reverse >>opt/cs344/problem_sets/order.txt
    in_the_box /opt/cs344/cs344 grade reverse /opt/cs344/problem_sets/reverse/solution.cu ||
        fail "its solution fails"
    prints "PASS: 100 of 100"
}

test_setup_builds_a_handout() {
    need dpkg-query
    unpack "$small_key"
    # Without optimisation, the build takes half as long.
    put autograder/unoptimised $'#!/bin/sh\ncase $* in *simulator*) exec "$@" -O1 ;; *) exec "$@" -O0 ;; esac'
    chmod +x autograder/unoptimised
    in_the_box env CMAKE_C_COMPILER_LAUNCHER=/autograder/unoptimised bash source/setup.sh || fail "setup.sh failed"

    submit student_func.cu "$(cat "$solution")"
    results '.score == 10'
    check_handout
    check_a_set_in_a_folder
    check_a_set_as_the_first_release_had_them
}

run_test "$@"
