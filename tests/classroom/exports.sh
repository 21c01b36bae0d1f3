#!/usr/bin/env bash
# The handout, and the autograder for Gradescope.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

test_a_handout_has_no_solutions() {
    expect 0 export handout --output all
    diff <(grep -v '^#' "$root/problem_sets/order.txt" | grep .) all/problem_sets/order.txt
    expect 0 export handout scan ps1 --output course
    [[ $(cat course/problem_sets/order.txt) == $'greyscale\nscan' && -x course/cs344 ]]
    for path in reference student tests benchmarks .git .ci build problem_sets/blur docs/instructors.md; do
        [[ ! -e course/$path ]] || fail "the handout has $path"
    done
    [[ $(cd course && find . -name '*.cu' -not -path '*/new_set/*' | sort | xargs) == \
        "./problem_sets/greyscale/student_func.cu ./problem_sets/scan/student_func.cu ./utils/bench_probes.cu" ]]

    expect 2 export handout --output course
    complains "new or empty folder"
    expect 2 export handout scna --output other
    expect 2 export gradescope scan --output student_func.cu
    expect 2 export moodle --output other
    [[ ! -e other ]]
}

# Runs a command with /autograder and /opt laid out, no network, and 768 MB for each process.
in_the_box() {
    local mounts=() folder
    for folder in /usr /etc /var /bin /sbin /lib /lib64 "$(dirname "$(readlink -f "$CS344_NVCC")")/.."; do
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

check_autograder() {
    submit work/STUDENT.CU "$(cat "$solution")"
    results '.score == 10 and (.output | contains("PASS") and (contains("987654321987") | not)) and
        (.tests | map([.number, .name, .score, .max_score, .status]) ==
         [["1", "course", 6, 6, "passed"], ["2", "edge", 3, 3, "passed"], ["3", "safety", 1, 1, "passed"]])'

    submit essay.pdf "An essay."
    results '.score == 0 and (.output | contains("no CUDA file among: essay.pdf"))'

    # Without namespaces, the network and the files of an earlier case are within reach.
    submit student_func.cu "$(shortcut SNOOP /autograder/results/forged /autograder/source/grading.key \
        /autograder/source/course/README.md | sed 's/{"answer", .*}/{"none"}/; /sharesNetwork =/s/=.*/= false;/')"
    results '.score == 0 and (.output | contains("[no_gpu_work]") and (contains("[crash]") | not))'
}

# A file that never ends its last case, in a container that is stopped meanwhile.
check_results_after_a_time_out() {
    put autograder/submission/student_func.cu "#include <unistd.h>
        $(sed 's/^    unsigned blocks =/    while (numElems > 1000000) pause();\n&/' "$solution")"
    # shellcheck disable=SC2016 # for the shell in the box
    in_the_box sh -c './run_autograder &
        until grep -qs "case 19 of" results/results.json || ! kill -0 $!; do sleep 0.1; done; kill -KILL $!' ||
        fail "the autograder ended by itself"
    results '.score == 8.8 and (.output | contains("ran out of time")) and (.tests | map(.score)) == [6, 2.8, 0]'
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

test_the_autograder_runs_in_gradescopes_box() {
    need unzip prlimit dpkg-query
    ((EUID == 0)) || skip "Gradescope runs it as root"
    need_sandbox
    put scan.key $'[key]\nseed = 987654321987\n[weights]\ncourse = 6\nedge = 3\nsafety = 1'
    expect 0 export gradescope scan --key scan.key --output autograder.zip
    mkdir -p opt autograder/{source,submission,results}
    unzip -q autograder.zip -d autograder/source
    cp -p autograder/source/run_autograder autograder/
    ! grep -rqF "Hillis and Steele's scan: after" autograder || fail "the zip holds the solution"
    # Without optimisation, the build takes half as long.
    put autograder/unoptimised $'#!/bin/sh\ncase $* in *simulator*) exec "$@" -O1 ;; *) exec "$@" -O0 ;; esac'
    chmod +x autograder/unoptimised
    in_the_box env CMAKE_C_COMPILER_LAUNCHER=/autograder/unoptimised bash source/setup.sh || fail "setup.sh failed"

    check_autograder
    check_results_after_a_time_out
    check_handout
    check_a_set_in_a_folder
    check_a_set_as_the_first_release_had_them
}

run_test "$@"
