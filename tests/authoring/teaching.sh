#!/usr/bin/env bash
# A private set, from an installed cs344 to a class.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

test_an_installed_cs344_grades_a_class_in_the_sandbox() {
    need_sandbox
    chmod a+rx "$scratch"
    cmake --install "$BUILD" --prefix "$scratch/prefix" >/dev/null
    CS344=$scratch/prefix/bin/cs344
    expect 0 new transpose
    cp "$samples"/transpose/* transpose
    (($(cat transpose/{set.ini,student_func.cu} | wc -l) <= 30))
    expect 0 verify ./transpose --mistakes 0

    mkdir class
    cp transpose/solution.cu class/tiled.cu
    cp "$samples/naive_transpose.cu" class/naive.cu
    put class/snoop.cu "#include \"$PWD/transpose/solution.cu\""$'\n'"void your_transpose() {}"
    expect 0 class ./transpose class --output out
    row tiled '.score == "110" and .method == "10"'
    row naive '.score == "100" and .method == "0" and .first_finding == "requirement"'
    row snoop '.score == "0" and (.message | contains("No such file"))'
    grep -q "./cs344 grade transpose naive.cu" out/reports/naive.html
    ! grep -rq throughTile out/reports/{naive,snoop}.* out/index.html || fail "a report has the solution"

    # A change to the set regrades, and a fault in it grades nobody.
    rm class/snoop.cu
    sed -i 's/in\[row/in[1000000000 + row/' transpose/reference_calc.c
    expect 3 class ./transpose class --output out
    rows 'all(.[]; .score == "" and (.message | contains("the set transpose is at fault")))'

    expect 0 export handout ./transpose --output course
    [[ -x course/cs344 && -f course/simulator/CMakeLists.txt ]]
}

test_a_handout_has_only_what_students_need() {
    take_transpose
    put transpose/README.md '![A tile](pictures/tile.png) and [the answer](solution.cu)'
    local name
    for name in pictures/tile.png pictures/answer.png include/given.h tricks.h solution.cu.txt notes.md \
        answer.c tuned.cu private.key shapes.h; do
        put "transpose/$name" "// $name"
    done
    sed -i '1i #include "tricks.h"' transpose/solution.cu
    sed -i '1i #include "shapes.h"' transpose/reference_calc.c
    expect 0 export handout ./transpose scan --output course
    [[ $(cat course/problem_sets/order.txt) == $'scan\n./transpose' ]]
    [[ $(cd course/problem_sets/transpose && find . -type f | LC_ALL=C sort | xargs) == \
        "./README.md ./include/given.h ./pictures/tile.png ./reference_calc.c ./set.ini ./shapes.h ./student_func.cu" ]]

    echo '#include "solution.cu"' >transpose/student_func.cu
    expect 2 export handout ./transpose --output other
    complains "which is a solution"
    ln -sf solution.cu transpose/student_func.cu
    expect 2 export gradescope ./transpose --output other.zip
    [[ ! -e other && ! -e other.zip ]]
}

run_test "$@"
