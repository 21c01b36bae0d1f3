#!/usr/bin/env bash
# Commands and mistakes that need no compile.
source "$(dirname "$0")/harness.sh"

test_help_and_version() {
    expect 0 --version
    grep -qE '^cs344 [0-9]+\.[0-9]+\.[0-9]+$' "$scratch/out" || fail "no version"
    expect 2
    local command
    for command in $("$CS344" --complete ""); do
        expect 0 --help
        prints "  $command "
        expect 0 "$command" --help
        prints "Usage: cs344 $command"
        prints "Examples:"
        prints "  cs344 $command"
        expect 0 --man-page
        prints ".SS cs344 $command"
    done
}

test_mistyped_names() {
    expect 2 grdae scan
    complains "Did you mean 'grade'?"
    expect 2 grade radixsort x.cu
    complains "Did you mean 'radix_sort'?"
    expect 2 start fourier
    complains "Choose from greyscale, blur,"
    expect 2 grade scan x.cu --case tinny
    complains "Did you mean 'tiny'?"
    expect 2 grade scan x.cu --jsno
    complains "Did you mean '--json'?"
}

test_wrong_usage() {
    expect 2 grade
    complains "too few arguments"
    expect 2 grade scan a.cu b.cu
    complains "too many arguments"
    expect 2 grade scan x.cu --seed -1
    complains "--seed takes a whole number"
    expect 2 grade scan x.cu --jobs 0
    complains "--jobs takes a whole number from 1"
    expect 2 grade scan x.cu --backend cpu
    complains "auto, sim or gpu"
    expect 2 grade scan x.cu --trace
    complains "--case tiny"
    expect 2 grade scan x.cu --seed
    complains "--seed"
}

test_unreadable_files() {
    expect 2 grade scan
    complains "Begin with 'cs344 start scan'"
    expect 2 grade scan missing.cu --json
    complains "cannot read missing.cu: No such file"
    [[ ! -s $scratch/out ]] || fail "stdout is not empty"
    printf ' \n' >empty.cu
    expect 2 grade scan empty.cu
    complains "empty.cu is empty"
    printf 'ELF\0\1\2' >program.cu
    expect 2 grade scan program.cu
    complains "binary file"
    expect 2 grade scan .
    complains "it is a folder"
    mkfifo pipe.cu
    expect 2 grade scan pipe.cu
    complains "not an ordinary file"
    truncate --size 5M huge.cu
    expect 2 grade scan huge.cu
    complains "larger than 4 MiB"
    expect 2 grade scan $'\e[2Jname.cu'
    ! grep -q $'\e' "$scratch/err" || fail "a file name reached the terminal as a command"
}

test_start_never_overwrites() {
    expect 0 start ps4
    cmp student/radix_sort/student_func.cu "$root/problem_sets/radix_sort/student_func.cu"
    echo "my work" >student/radix_sort/student_func.cu
    expect 0 start radix_sort
    prints "already exists"
    [[ $(<student/radix_sort/student_func.cu) == "my work" ]] || fail "the file was overwritten"
    CS344_HOME=$PWD/elsewhere expect 0 start scan
    [[ -f elsewhere/student/scan/student_func.cu ]] || fail "CS344_HOME was ignored"
}

test_list() {
    expect 0 list --json
    diff <(jq -r '.sets[].name' "$scratch/out") <(grep '^[a-z]' "$root/problem_sets/order.txt")
    expect 0 start greyscale
    expect 0 list
    prints "Next: cs344 grade greyscale"
    expect 0 list scan
    prints "220,480 elements"
}

test_newer_progress_is_refused() {
    expect 0 start scan
    echo '{"format": 2}' >student/scan/.progress.json
    expect 3 list
    complains "written by a newer cs344"
    echo 'not JSON' >student/scan/.progress.json
    expect 0 list scan --json
    json '.sets[0].progress == "started"'
}

test_completion() {
    # shellcheck source=../../grader/cli/completion.bash
    source "$root/grader/cli/completion.bash"
    completes() {
        COMP_WORDS=(cs344 "${@:2}") COMP_CWORD=$(($# - 1))
        _cs344 "$CS344"
        [[ ${COMPREPLY[*]} == "$1" ]] || fail "'${*:2}' completes to '${COMPREPLY[*]}', not '$1'"
    }
    completes grade gr
    completes radix_sort grade ra
    completes "" grade scan ra
    completes --backend grade scan --b
    completes "auto sim gpu" grade scan --backend ""
    completes tiny grade --seed 3 ps4 --case tin
}

test_machine_lacks_something() {
    cp "$submissions/plain_scan.cu" .
    CS344_NVCC=/nowhere/nvcc expect 3 grade scan plain_scan.cu --json
    complains "cannot find nvcc"
    json '.verdict == "error" and (.error | contains("nvcc"))'
    expect 3 grade scan plain_scan.cu --backend gpu
    complains "cannot use a GPU"
    TMPDIR=$PWD/nowhere expect 3 grade scan plain_scan.cu
    complains "cannot make a temporary folder"
    local status=0
    "$CS344" list >/dev/full 2>"$scratch/err" || status=$?
    ((status == 3)) || fail "a full disk gave status $status"
    complains "No space left on device"
}

test_unusable_gpus_are_explained() {
    cp "$submissions/plain_scan.cu" .
    export LD_LIBRARY_PATH=$PRETEND_DRIVER PRETEND_CUDA=11080 PRETEND_MAJOR=8
    expect 3 grade scan plain_scan.cu --backend gpu
    complains "the NVIDIA driver supports CUDA 11.8, and nvcc is CUDA 1"
    PRETEND_CUDA=99000 PRETEND_MAJOR=3 expect 3 grade scan plain_scan.cu --backend gpu
    complains "no longer supports the Pretend Card 0"
    PRETEND_CUDA=99000 expect 3 grade scan plain_scan.cu --backend gpu --device 1
    complains "there is no GPU 1"
    cp -r "$root/tests/authoring/transpose" .
    sed -i 's/^title.*/card = 9.0/' transpose/set.ini
    PRETEND_CUDA=99000 expect 3 grade ./transpose transpose/solution.cu --backend gpu
    complains "this set needs compute capability 9.0, and the Pretend Card 0 has 8.0"
}

run_test "$@"
