#!/usr/bin/env bash
# What set.ini may say, and what is said of a mistake in it. Nothing is compiled.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# refused EDIT LINE WORDS: the sample, after a sed command.
refused() {
    sed "$1" "$samples/transpose/set.ini" >transpose/set.ini
    expect 2 list ./transpose
    complains "cannot use transpose/set.ini: line $2"
    reports "$3"
}

test_a_mistake_names_its_line_and_what_is_allowed() {
    take_transpose
    refused 's/^format = 1/format = 2/' 2 "Use a newer cs344"
    refused 's/^title/titel/' 3 "Did you mean 'title'?"
    refused 's/^title.*/card = 8.7/' 3 "7.5, 8.0, 8.6, 8.9, 9.0 or 12.0"
    refused 's/^title.*/device_memory = 1000/' 3 "whole number"
    refused 's/^title =/title/' 3 "name = value"
    refused 's/const float \*d_in/const float3 *d_in/' 4 "half, __nv_bfloat16, float, double"
    refused 's/float \*d_out/float **d_out/' 4 "row after row"
    refused 's/size_t cols)/size_t)/' 4 "needs a type, and a name"
    refused 's/= void/= __global__ void/' 1 "launch = grid"
    refused 's/absolute 1e-6/1e-6/' 5 "absolute 1e-6, relative 1e-4"
    refused 's/absolute 1e-6/absolute -1/' "5, for the case course of line 12" "from 0"
    refused 's/\[arguments/[argumnts/' 7 "Did you mean 'arguments'?"
    refused '/^d_out/d' 7 "d_out needs a role"
    refused 's/^d_in =/d_inn =/' 8 "Did you mean 'd_in'?"
    refused 's/= input/= inptu/' 8 "input, mutable, output, inout or scratch"
    refused 's/= input/= mutable/' 8 "its role is input"
    refused 's/uniform/unifrom/' 8 "uniform(LOW, HIGH)"
    refused 's/(-1, 1)/(1, -1)/' 8 "the lower number first"
    refused 's/rows x cols/rows x colls/' 8 "Did you mean 'cols'?"
    refused 's/cols x rows/cols x rows \/ 3/' "9, for the case course" "must be a whole number"
    refused 's/uniform(-1, 1)/row step 3/' 8 "is for an output"
    refused 's/rows 1000/rows 1,000/' 12 "without a comma"
    refused 's/rows 1000/rows 100000000/' 12 "The limit is 1024 MiB"
    refused 's/^course/cuorse/' 11 "course = n 100000"
    refused 's/rows 2, cols 3/rows 2/' "8, for the case tiny of line 13" "cols has no value"
    refused 's/cols 3,/colls 3,/' 13 "Did you mean 'cols'?"
    refused 's/d_in indices/variant sorted/' 13 "variants = "
    refused 's/d_in indices/calls 9/' 13 "1 to 4 calls"
    refused 's/^edge =/tiny =/' 14 "set twice"
    refused "s/1 33 257/$(seq -s ' ' 100)/" 14 "200 cases"
    refused '/^coalesced/a [baselines]\nCUB = cub.cu, only huge' 19 "no entry point 'huge'"
    refused 's/^coalesced/coalescing/' 17 "bank_conflicts"
    refused 's/90%/0.9/' 17 "a limit such as 90%"
    refused 's/10 points/10 points, advice/' 17 "advice earns no points"
    refused 's/^coalesced.*/overlap = 150%/' 17 "a limit such as 90%"
    refused 's/require/bench/; s/^coalesced.*/course = flops 2 * m/' 17 "no number of flops"
}

test_a_declaration_as_editors_save_it() {
    take_transpose
    expect 0 list ./transpose --json
    json '.sets[0] | .name == "transpose" and (.cases | length == 11 and
          .[5] == {name: "edge_33x1", tier: "edge", description: "rows = 33, cols = 1"})'
    cp "$scratch/out" clean.json
    local edit
    for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/$/  # caf\xe9/' 's/^/\t/' 's/ = /=/' 's/, /,\n    /' \
        '1i; a comment' 's/ x /\xc2\xa0x /' 's/cols)$/cols);/' 's/= \(void.*\)/= "\1"/'; do
        sed "$edit" "$samples/transpose/set.ini" >transpose/set.ini
        expect 0 list ./transpose --json
        cmp "$scratch/out" clean.json || fail "after $edit"
    done
    sed 's/^title.*/title = Åland ✅ voilà/' "$samples/transpose/set.ini" >transpose/set.ini
    expect 0 list ./transpose --json
    json '.sets[0].title == "Åland ✅ voilà"'
    iconv -t UTF-16 "$samples/transpose/set.ini" >transpose/set.ini
    expect 2 list ./transpose
    complains "UTF-16"
}

test_naming_a_folder() {
    take_transpose
    mv transpose "week 3"
    expect 2 list "./week 3"
    complains "Add name = "
    sed -i '2a name = week3' "week 3/set.ini"
    expect 0 start "$PWD/week 3/"
    prints "student/week3/student_func.cu"
    prints "grade '$PWD/week 3/'"
    mv "week 3" week3
    expect 2 grade week3
    complains "write ./week3"
    expect 2 grade ./student
    complains "it has no set.ini"
    expect 2 grade week3/solution.cu
    complains "it is a file"
    expect 0 list "$root/problem_sets/scan"
}

test_new_overwrites_nothing() {
    expect 0 new week-3
    grep -q "void your_week_3(" week-3/{set.ini,student_func.cu,solution.cu,README.md}
    expect 0 hint ./week-3
    prints "hint ./week-3"
    echo mine >week-3/solution.cu
    expect 2 new week-3
    [[ $(cat week-3/solution.cu) == mine ]]
    expect 2 new 'a b'
}

run_test "$@"
