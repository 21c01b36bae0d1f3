#!/usr/bin/env bash
# What `export` writes. gradescope.sh runs the autograder.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

test_a_handout_has_no_solutions() {
    expect 0 export handout --output all
    diff <(grep -v '^#' "$root/problem_sets/order.txt" | grep .) all/problem_sets/order.txt
    expect 0 export handout scan ps1 --output course
    [[ $(cat course/problem_sets/order.txt) == $'greyscale\nscan' && -x course/cs344 ]]
    for path in reference student/mistakes tests benchmarks .git .ci build problem_sets/blur docs/instructors.md; do
        [[ ! -e course/$path ]] || fail "the handout has $path"
    done
    [[ $(cd course && find . -name '*.cu' -not -path '*/new_set/*' | sort | xargs) == \
        "./docs/examples/brighten.cu ./docs/examples/reverse.cu ./problem_sets/greyscale/student_func.cu ./problem_sets/scan/student_func.cu ./utils/bench_probes.cu" ]]

    expect 2 export handout --output course
    complains "new or empty folder"
    expect 2 export handout scna --output other
    expect 2 export gradescope scan --output student_func.cu
    expect 2 export moodle --output other
    [[ ! -e other ]]
}

# check_pages FOLDER: no Markdown file in it links to, or names, what it lacks.
check_pages() {
    local page target count=0
    while read -r page; do
        while read -r target; do
            [[ -e $(dirname "$page")/$target ]] || fail "$page links to $target"
            ((++count))
        done < <(grep -oP '\]\(\K[^)#:\s]+(?=[)#\s])' "$page")
        while read -r target; do
            [[ -e $1/$target || -e $1/docs/$target || -e $(dirname "$page")/$target || ! -e $root/$target && ! -e $root/docs/$target ]] ||
                fail "$page names $target"
        done < <(grep -oP '(?<![\w/.-])(?!build/|\.toolkit/|\.git/)([\w.-]+/[\w./-]*|[\w-]+\.md)' "$page" | sed 's/\.$//' | sort -u)
    done < <(find "$1" -name '*.md')
    ((count > 50)) || fail "only $count links were seen"
    ! grep -rnE --include='*.md' 'reference/|student/mistakes' "$1" || fail "a page cites what is not there"
}

test_a_handouts_pages_point_only_to_what_it_has() {
    expect 0 export handout --output all
    check_pages all
    grep -qF 'Next: [tonemap](../tonemap/README.md).' all/problem_sets/scan/README.md
    expect 0 export handout scan --output one
    check_pages one
    grep -qxF '4. **Warp shuffles.**' one/problem_sets/scan/README.md
    grep -qF 'let the function call itself for the totals.' one/problem_sets/scan/README.md
    grep -qxF "Stuck? \`./cs344 hint scan\` gives one hint at a time." one/problem_sets/scan/README.md
}

test_an_instructors_lesson_loses_only_its_dead_links() {
    cp -r "$root/tests/authoring/transpose" mine
    printf 'Caf\xe9 tests/ stay.\r\nRead [the notes](notes.md) and [this](https://example.com/a).\r\n' >mine/README.md
    expect 0 export handout ./mine --output course
    cmp course/problem_sets/mine/README.md <(LC_ALL=C sed 's/\[the notes](notes.md)/the notes/' mine/README.md)
}

test_a_handout_without_hints() {
    expect 0 export handout scan "$root/tests/authoring/transpose" --no-hints --output course
    [[ -z $(find course/problem_sets -name hints.md) ]]
    ! grep -r 'cs344 hint' course/README.md course/problem_sets || fail "a page offers hints"
    expect 0 hint course/problem_sets/transpose
    prints "comes without hints for transpose"
    echo hq | "$CS344" watch course/problem_sets/transpose >"$scratch/out"
    prints "comes without hints for transpose"
    expect 2 export gradescope scan --no-hints --output out.zip
}

test_the_public_seed_is_warned_of() {
    expect 0 export gradescope scan --output out.zip
    complains "the public seed"
    expect 0 export gradescope scan --key "$root/docs/examples/recommended.key" --output out.zip
    complains "the public seed"
    put scan.key $'[key]\nseed = 987654321987'
    expect 0 export gradescope scan --key scan.key --output out.zip
    [[ ! -s $scratch/err ]]
    TZ=Asia/Tokyo expect 0 export gradescope scan --key scan.key --output again.zip
    cmp out.zip again.zip
}

run_test "$@"
