#!/usr/bin/env bash
# grade --input and --save.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# npy FILE HEADER BYTES: as NumPy lays it out. BYTES are printf's escapes.
npy() {
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n%b' "{$2, }" "$3" >"$1"
}

test_lists_and_files() {
    take_transpose
    local way
    npy big_endian.npy "'descr': '>i2', 'fortran_order': False, 'shape': (2, 3)" '\0\01\0\02\0\03\0\04\0\05\0\06'
    npy by_columns.npy "'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)" '\01\04\02\05\03\06'
    for way in '1,2,3;4,5,6' '[[1, 2, 3], [4, 5, 6]]' big_endian.npy by_columns.npy; do
        expect 0 grade ./transpose transpose/solution.cu --input "d_in=$way"
        [[ $(head -3 "$scratch/out" | xargs) == "d_out = 1 4 2 5 3 6" ]] || fail "with $way"
    done
    expect 0 grade ./transpose transpose/solution.cu --input d_in=1,2,3,4,5,6 --input cols=2
    prints "d_out = 1 3 5"
    expect 0 grade scan "$solution" --input d_in=1,2,4294967295,5 --trace
    prints "d_out = 0 1 3 2"
    prints "--- trace"
    expect 0 grade greyscale "$root/reference/greyscale/solution.cu" --input 'h_rgbaImage=255,0,0,9;0,255,0,9'
    prints "d_greyImage = 76"
}

# refused SET WORDS SETTING...
refused() {
    expect 2 grade "$1" "$solution" "${@:3}"
    complains "$2"
}

test_an_input_that_breaks_the_contract_is_refused() {
    refused scan "Did you mean 'd_in'?" --input d_inn=1
    refused scan "Choose from d_in, numElems" --input d_out=1
    refused scan "NAME=1,2,3" --input 1,2,3
    refused scan "which -1 is not" --input d_in=-1
    refused scan "which 1.5 is not" --input d_in=1.5
    refused scan "'x' is neither" --input d_in=1,x
    refused scan "no values" --input d_in=
    refused scan "twice" --input d_in=1 --input d_in=2
    refused scan "which comes to 3" --input d_in=1,2 --input numElems=3
    refused scan "Sizes start at 1" --input numElems=0
    refused scan "The limit is 1024 MiB" --input numElems=1e12
    refused bounds "numPoints x 3" --input d_xyz=1,2,3,4
    refused bounds "not finite" --input d_xyz=1,nan,3
    refused nanargmax "not all of one length" --input 'd_matrix=1,2;3'
    refused histogram "less than numBins" --input d_vals=1,4000000000
    refused blur "odd" --input filterWidth=4
    refused smooth "n / 256" --input v=1,2,3
    refused work_queue "is a node" --input d_rowStart=0,1,1 --input d_neighbours=2
    refused scan "No such file" --input d_in=absent.npy
    echo 1,2,3,4,5,6,7,8 >text.npy
    refused scan "no .npy file" --input d_in=text.npy
    npy short.npy "'descr': '<u4', 'fortran_order': False, 'shape': (99999999999, 99999999999)" '\0\0\0\0'
    refused scan "cut short" --input d_in=short.npy
    npy objects.npy "'descr': '|O', 'fortran_order': False, 'shape': (1,)" '\0'
    refused scan "something else than" --input d_in=objects.npy
}

test_a_saved_case_can_be_run_again() {
    local file=$root/student/mistakes/nan_check/self_compare.cu again
    expect 1 grade nan_check "$file" --case infinity --save "my case" --json
    json '.findings[0].pattern == "infinity_missed"'
    [[ $(cd "my case" && echo *) == "d_matrix.npy numCols.npy numRows.npy return.expected.npy return.got.npy" ]]
    grep -aq "{'descr': '<f4', 'fortran_order': False, 'shape': (32,64,), }" "my case/d_matrix.npy"
    [[ $(stat -c %s "my case/d_matrix.npy") == $((128 + 32 * 64 * 4)) ]]
    [[ $(tail -qc1 "my case"/return.{expected,got}.npy | od -An -tu1 | xargs) == "1 0" ]]
    again=$(jq -r '.notes[] | select(startswith("Saved")) | sub(".*again: cs344 "; "")' "$scratch/out")
    eval "expect 1 $again --json"
    json '.findings[0] | .case == "input" and .pattern == "infinity_missed"'

    expect 1 grade scan "$root/problem_sets/scan/student_func.cu" --save all
    [[ -f all/d_out.expected.npy ]]
    expect 0 grade smooth "$root/reference/smooth/solution.cu" --save none
    prints "nothing was saved"
    [[ ! -e none ]]
}

run_test "$@"
