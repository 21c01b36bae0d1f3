#!/usr/bin/env bash
# cs344 check: a whole program behaves as it would on a GPU, and its mistakes are named.
source "$(dirname "$0")/harness.sh"

test_program_has_its_streams_arguments_and_files() {
    cp "$programs/errands.cu" .
    GREETING=hello expect 0 check errands.cu -- echoes "two words" --json <<<42
    [[ $(<"$scratch/out") == "errands.cu read 42, with [two words] and [--json]" ]] || fail "stdout"
    [[ $(head -n 1 "$scratch/err") == "to stderr" && $(<made.txt) == hello ]] || fail "the rest"
    reports "PASS: no errors in 1 launch"

    GREETING=hello expect 0 check --json errands.cu -- echoes a b <<<5
    json '.format == 1 and .verdict == "pass" and .findings == [] and .warp_instructions > 0'
    json '.program == {exit_code: 0, stdout: "errands.cu read 5, with [a] and [b]\n",
                       stderr: "to stderr\n"}'
    [[ ! -s $scratch/err ]] || fail "--json printed to stderr"

    expect 1 check errands.cu --json -- returns
    json '.verdict == "fail" and .findings == [] and .program.exit_code == 7'
}

# errand_ends ERRAND STATUS KIND
errand_ends() {
    expect "$2" check "$programs/errands.cu" --json -- "$1"
    first_finding "$3" "$(line_of "// $1" "$programs/errands.cu")"
}

test_mistakes_have_their_lines() {
    errand_ends overruns 1 out_of_bounds
    errand_ends launches 1 launch_failure
    errand_ends hangs 1 timeout
    errand_ends crashes 1 crash
    json '.program.exit_code == 139 and .program.signal == 11'
    errand_ends asserts 1 crash
    json '.program.stderr | contains("argc == 100")'
    errand_ends throws 1 crash
    json '.findings[0].message | contains("no luck")'
    errand_ends multiplies 3 unsupported
    json '.verdict == "error" and (.error | contains("cublasCreate()"))'
}

test_report_is_not_lost_unnoticed() {
    expect 0 check "$programs/errands.cu" -- returns_nothing bolts
    expect 3 check "$programs/errands.cu" -- closes
    reports "ended without its report"
    ulimit -n 64
    errand_ends overruns 1 out_of_bounds
}

test_seed_decides_the_order() {
    local seed orders=()
    for seed in 1 2 1; do
        expect 0 check "$programs/errands.cu" --seed $seed -- orders
        orders+=("$(<"$scratch/out")")
    done
    [[ ${orders[0]} == "${orders[2]}" && ${orders[0]} != "${orders[1]}" ]] || fail "${orders[*]}"
}

test_jobs_and_fast_change_no_result() {
    local options results=()
    for options in "--jobs 1" "--jobs 5" "--jobs 5 --fast"; do
        # shellcheck disable=SC2086
        expect 0 check "$programs/errands.cu" --json $options -- sums
        results+=("$(jq -c '[.program.stdout, .warp_instructions]' "$scratch/out")")
    done
    [[ ${results[0]} == "${results[1]}" && ${results[0]} == "${results[2]}" ]] || fail "${results[*]}"
    json '.program.stdout | tonumber | . > 13 and . < 14'

    expect 0 check "$programs/racy.cu" --fast
    reports "races, undefined values and mistakes with host memory are not looked for"
    expect 1 check "$programs/errands.cu" --fast --json -- overruns
    json '.findings[0].kind == "out_of_bounds"'
}

test_second_run_leaves_no_trace() {
    local file=$programs/second_opinion.cu
    echo 13 >unlucky
    expect 1 check "$file" --json <unlucky
    first_finding uninitialized_read "$(line_of '// unset' "$file")"
    expect 1 check "$file" --json < <(echo 13)
    json '.program.stdout == "done\n"'
    expect 0 check "$file" <<<12
    [[ $(wc -l <runs.log) == 3 ]] || fail "the program's file was written $(wc -l <runs.log) times"
}

test_program_that_removes_files_runs_once() {
    sed 's/^    FILE .log.*/    std::filesystem::remove_all("runs.log");\n&/; 1i #include <filesystem>' \
        "$programs/second_opinion.cu" >tidy.cu
    expect 0 check tidy.cu <<<12
    [[ $(<runs.log) == "a run" ]] || fail "its file is not as it left it"
}

test_input_that_cannot_be_repeated() {
    sed 's/^    int first.*/&\n    getchar();/' "$programs/racy.cu" >racy.cu
    mkfifo typed
    exec 3<>typed
    echo >&3
    expect 1 check racy.cu --json <typed
    json '.findings[0].kind == "race"'
}

test_several_files_and_options() {
    cp -r "$programs/project" .
    local files=(project/{main.cpp,scale.cu})
    expect 0 check "${files[@]}" -I project/include -O2 -std=c++17 -arch=sm_50 -lm -lcublas
    prints "the last is 297"
    expect 1 check "${files[@]}" project/times.cu -DSEPARATE -rdc=true -Iproject/include --json -- 101
    first_finding out_of_bounds "$(line_of '// overruns' project/scale.cu)"
    json '[.findings[0].locations[].file] | unique == ["project/main.cpp", "project/scale.cu"]'

    expect 1 check "${files[@]}" -DSEPARATE -Iproject/include
    reports "with -rdc=true"
    expect 1 check project/main.cpp -Iproject/include --json
    first_finding compile_error "$(line_of 'scale_all(' project/main.cpp)"
    expect 1 check "${files[@]}" --json
    json '[.findings[] | .locations[0].file, (.hint | contains("-I"))] ==
          ["project/main.cpp", true, "project/scale.cu", true] and .program.exit_code == null'
}

test_cache_follows_headers() {
    count_compiles :
    mkdir include
    echo '#define CODE 0' >include/code.h
    printf '#include "code.h"\nint main() { return CODE; }\n' >main.cu
    sleep 0.1
    expect 0 check main.cu -Iinclude
    : >compiles
    expect 0 check main.cu -Iinclude
    ! grep -w -- -c compiles || fail "it was compiled again"
    echo '#define CODE 4' >include/code.h
    expect 1 check main.cu -Iinclude
    mkdir earlier
    expect 1 check main.cu -Iearlier -Iinclude
    echo '#define CODE 0' >earlier/code.h
    expect 0 check main.cu -Iearlier -Iinclude
    echo '#define CODE 0' >code.h
    expect 0 check main.cu -Iinclude
}

test_include_from_above() {
    mkdir -p book/chapter/example book/common "$scratch/other/common"
    echo '#define CODE 0' >book/common/code.h
    echo '#define CODE 1' >"$scratch/other/common/code.h"
    printf '#include "../../common/code.h"\nint main() { return CODE; }\n' >book/chapter/example/main.cu
    TMPDIR=$scratch/other expect 0 check book/chapter/example/main.cu
}

test_cache_follows_a_header_of_one_pass() {
    echo '#define CODE 0' >'on device.h'
    cat >main.cu <<'END'
#define ON_GPU __device__
#ifdef __CUDA_ARCH__
#include "on device.h"
#else
#define CODE 0
#endif
__managed__ int code;
template <typename Work> __global__ void run(Work work) { work(); }
int main() { run<<<1, 1>>>([] ON_GPU { code = CODE; }); cudaDeviceSynchronize(); return code; }
END
    sleep 0.1
    expect 0 check main.cu --jobs 2
    echo '#define CODE 4' >'on device.h'
    expect 1 check main.cu --jobs 2
}

test_names_and_encodings() {
    # shellcheck disable=SC2016
    local name='it'\''s "é", $(touch oops) `a`;.CU'
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$programs/racy.cu"; } >"$name"
    expect 1 check "$name" --json
    [[ $(jq -r '.findings[0].locations[0].file' "$scratch/out") == "$name" ]] || fail "the name"
    json '.findings[0].kind == "race"'
    [[ ! -e oops ]] || fail "a name reached a shell"
    iconv -t UTF-16 "$programs/racy.cu" >wide.cu
    expect 2 check wide.cu
    complains "UTF-16"
}

test_bad_input() {
    cp "$programs/racy.cu" .
    echo '__global__ void kernel() {}' >kernel.cu
    cp "$CS344" compiled
    cp "$CS344" disguised.cu
    local case
    while IFS='|' read -r -a case; do
        # shellcheck disable=SC2086
        expect 2 check ${case[0]}
        complains "${case[1]}"
    done <<'END'
|name the program's source
absent.cu|cannot read absent.cu
.|is a folder
kernel.cu|there is no main()
compiled|compiled already
disguised.cu|cannot read disguised.cu
racy.cu 512|cannot read 512
racy.cu --frobnicate|Unknown option '--frobnicate'
racy.cu --jsno|Did you mean '--json'?
racy.cu -arch=banana|nvcc refuses the options
racy.cu -std=c++3|nvcc refuses the options
racy.cu -Xcompiler -fbanana|-fbanana
racy.cu -lbanana|cannot find -lbanana
racy.cu -I|-I needs a value
racy.cu -c|cs344-nvcc takes that
racy.cu --seed x|--seed takes
racy.cu --sarif racy.cu|would overwrite racy.cu
racy.cu --report racy.cu|would overwrite racy.cu
END
    expect 3 check racy.cu --backend gpu --json
    json '.verdict == "error" and (.error | contains("cannot use a GPU"))'
}

test_readme_shows_what_it_prints() {
    cd "$root"
    expect 1 check docs/examples/reverse.cu
    diff <(grep -A5 '^docs/examples/reverse.cu:' README.md) <(grep -A5 '^docs/' "$scratch/err") ||
        fail "the README is out of date"
}

test_old_code_gets_notes() {
    cp "$programs/old.cu" .
    expect 0 check old.cu --json
    json '.program.stdout == "the clock runs\n" and (.notes | length == 2)'
    json '.notes[0] | test("^old.cu:7: note: .*clockRate.*cudaDevAttrClockRate")'
    json '.notes[1] | test("^old.cu:8: note: .*Use cudaDeviceSynchronize.$")'
}

test_report_and_sarif() {
    mkdir "my src"
    cp "$programs/racy.cu" "my src"
    expect 1 check "my src/racy.cu" --report out/racy.html --sarif racy.sarif
    grep -qF 'id="findings"' out/racy.html || fail "the page has no findings"
    grep -qE '^first is -?[0-9]+ &lt;b&gt;$' out/racy.html || fail "its output is not there as text"
    cp racy.sarif "$scratch/out"
    json '.version == "2.1.0" and (.runs[0] | .invocations[0].executionSuccessful and
          (.tool.driver.rules | any(.id == "race")) and (.results | length == 1))'
    json '.runs[0].results[0] | .ruleId == "race" and .level == "error" and
          .locations[0].physicalLocation.artifactLocation.uri == "my%20src/racy.cu" and
          ([.relatedLocations[].physicalLocation.region.startLine] | sort == [7, 11])'
    expect 0 check "my src/racy.cu" -DFIXED --sarif racy.sarif
    prints "first is 63"
    [[ $(jq -c '.runs[0].results' racy.sarif) == "[]" ]] || fail "the log was not replaced"
}

test_a_free_that_fails_after_an_assert_is_no_leak() {
    cat >asserts.cu <<'END'
#include <cassert>
__global__ void k(int *p) { assert(!p); }
int main() { int *p; cudaMalloc(&p, 4); k<<<1, 1>>>(p); cudaDeviceSynchronize(); cudaFree(p); }
END
    expect 1 check asserts.cu --json
    json '[.findings[].kind] == ["crash"]'
}

run_test "$@"
