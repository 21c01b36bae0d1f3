#!/usr/bin/env bash
# Files as people save them, files that do not compile, and the cache.
source "$(dirname "$0")/harness.sh"

# A file that passes is compiled to an object, and to the PTX that is surveyed.
compiled_once() {
    [[ $(grep -owE -- '-(c|ptx)' compiles | xargs) == "-c -ptx" ]] || fail "compiled as: $(cat compiles)"
}

test_cache_follows_content_and_headers() {
    count_compiles
    mkdir first common
    echo '#define START 0' >common/start.h
    sed 's|^#include.*|&\n#include "../common/start.h"|; s/sum = 0/sum = START/' \
        "$submissions/plain_scan.cu" >first/scan.cu
    expect 0 grade scan first/scan.cu --case tiny
    cp -r first second
    expect 0 grade scan second/scan.cu --case one
    compiled_once
    echo '#define START in[0]' >common/start.h
    expect 1 grade scan second/scan.cu --case tiny
}

# same_with_one_job STATUS FILE: with two, the passes run side by side.
same_with_one_job() {
    local jobs
    for jobs in 1 2; do
        CS344_CACHE=$scratch/cache$jobs expect "$1" grade scan "$2" --case tiny --json --jobs $jobs
        jq '[.verdict, .score, .findings, .compiler_output]' "$scratch/out" >"result$jobs"
    done
    diff result1 result2 || fail "the number of jobs matters"
}

test_passes_side_by_side_say_the_same() {
    sed 's/unsigned sum = 0;/& int idle;/; s/^    sumBefore<<<.*/& int spare;/' \
        "$submissions/plain_scan.cu" >scan.cu
    same_with_one_job 0 scan.cu
    json '.compiler_output | contains("idle") and contains("spare")'
    printf '#ifdef __CUDA_ARCH__\nint onDevice = missing;\n#endif\n' >>scan.cu
    same_with_one_job 1 scan.cu
    first_finding compile_error "$(line_of onDevice scan.cu)"
    printf '#ifndef __CUDA_ARCH__\nint onHost = missing;\n#endif\n' >>scan.cu
    same_with_one_job 1 scan.cu
    first_finding compile_error "$(line_of onHost scan.cu)"
}

# A kernel's hidden name comes from the first name that the file exports.
test_passes_that_see_different_files_agree_on_names() {
    count_compiles
    sed 's/^__global__ void/#ifndef __CUDA_ARCH__\nint onHost = 1;\n#endif\nnamespace {\n&/
         s/^void your_exclusive_scan/}\n&/' "$submissions/plain_scan.cu" >scan.cu
    expect 0 grade scan scan.cu --case tiny --jobs 2
    compiled_once
    grep -q -- '^-c .* --dryrun$' compiles || fail "the passes did not run side by side"
}

test_lambda_option_comes_when_it_is_needed() {
    count_compiles
    expect 0 grade scan "$submissions/plain_scan.cu" --case tiny
    sed 's/sums, length);/sums, lenth);/' "$submissions/plain_scan.cu" >typo.cu
    expect 1 grade scan typo.cu --case tiny
    ! grep -- --extended-lambda compiles || fail "it slowed a plain file"
    sed '1i #define ON_GPU __device__
         s/^    sumBefore<<<.*/& auto one = [] ON_GPU { return 1; };/' "$submissions/plain_scan.cu" >scan.cu
    expect 0 grade scan scan.cu --case tiny
    sed '1i using namespace std;
         s/^    sumBefore<<<.*/& plus<int>()(1, 2); function<void()> none;/' "$submissions/plain_scan.cu" >scan.cu
    expect 0 grade scan scan.cu --case tiny
}

test_windows_file_with_an_awkward_name() {
    # shellcheck disable=SC2016
    local name='Übung 4, "final" $(touch oops).CU'
    {
        printf '\xef\xbb\xbf// Gr\xf6\xdfe\n'
        sed 's/<<</<< </; s/>>>/>> >/; s|if (i < count) // guard|if (i <= count) // \xe4\x1b[2J|' \
            "$submissions/plain_scan.cu"
    } | sed 's/$/\r/' >"$name"
    expect 1 grade scan "$name" --case tiny --json
    first_finding out_of_bounds "$(grep -an 'out\[i\] = ' "$name" | cut -d: -f1)"
    [[ $(jq -r '.findings[0].locations[0].file' "$scratch/out") == "$name" ]] || fail "wrong name"
    expect 1 grade scan "$name" --case tiny
    omits $'\r'
    omits $'\e'
    [[ $(ls) == "$name" ]] || fail "the name was run as a command"
}

test_errors_have_lines_and_hints() {
    cp "$submissions/beginner.cu" .
    expect 1 grade scan beginner.cu --json
    json '.verdict == "fail" and .score == 0 and all(.findings[]; .kind == "compile_error")'
    local line hint
    while IFS=: read -r line hint; do
        json "any(.findings[]; .locations[0].line == $line and (.hint | contains(\"$hint\")))"
    done < <(grep -n '// hint: ' beginner.cu | sed 's|:.*// hint: |:|')
}

test_removed_warp_functions_name_their_replacement() {
    sed 's/sum += in\[j\]/sum += __shfl(in[j], 0)/' "$submissions/plain_scan.cu" >old.cu
    expect 1 grade scan old.cu --case tiny --json
    first_finding compile_error "$(line_of __shfl old.cu)"
    json '.findings[0].hint | contains("__shfl_down_sync")'
    sed 's/if (i < count)/if (__any(i < count))/' "$submissions/plain_scan.cu" >old.cu
    expect 1 grade scan old.cu --case tiny --json
    first_finding compile_error "$(line_of __any old.cu)"
    json '.findings[0].hint | contains("__any_sync")'
}

test_original_utils_beside_the_file() {
    echo '#define OWN_START 0' >utils.h
    sed 's|^#include.*|#include "utils.h"|; s/sum = 0/sum = OWN_START/
        s/^    sumBefore<<<.*/& cudaThreadSynchronize(); std::accumulate(sums, sums, 0);/' \
        "$submissions/plain_scan.cu" >scan.cu
    expect 0 grade scan scan.cu --case tiny
}

test_names_of_other_toolkits_and_cards() {
    expect 0 grade scan "$submissions/warp_reduce.cu" --case size_33
}

test_error_in_a_sibling_header() {
    printf '// mine\nint broken(\n;\n' >helper.cuh
    sed '1i #include "helper.cuh"' "$submissions/plain_scan.cu" >scan.cu
    expect 1 grade scan scan.cu
    prints "helper.cuh:3: error:"
    omits cs344-source
}

test_wrong_signature() {
    sed 's/size_t length/int length/' "$submissions/plain_scan.cu" >scan.cu
    expect 1 grade scan scan.cu
    prints "scan.cu:$(line_of your_exclusive_scan scan.cu): error:"
    prints "expected: void your_exclusive_scan(const unsigned *d_in, unsigned *d_out, size_t numElems)"
    prints "found:    void your_exclusive_scan(const unsigned *values, unsigned *sums, int length)"
    expect 1 grade nan_check scan.cu
    prints "does not define \`your_has_nonfinite\`"
    prints "found:    void your_exclusive_scan("
}

test_differences_that_the_linker_cannot_see() {
    echo 'int your_has_nonfinite(const float *, size_t, size_t) { return 256; }' >check.cu
    expect 1 grade nan_check check.cu
    prints "the return type must be the same"
    # A kernel may share the entry point's name.
    sed 's/sumBefore(/your_exclusive_scan(int, /; s/sumBefore<<<\(.*\)>>>(/your_exclusive_scan<<<\1>>>(0, /' \
        "$submissions/plain_scan.cu" >scan.cu
    expect 0 grade scan scan.cu --case tiny
}

test_undefined_functions() {
    sed 's/^    sumBefore<<<.*/    void helper(); helper(); cudaIpcCloseMemHandle(sums);/' \
        "$submissions/plain_scan.cu" >scan.cu
    expect 1 grade scan scan.cu --json
    first_finding compile_error "$(line_of 'helper()' scan.cu)"
    sed -i 's/helper(); helper();/helper();/' scan.cu
    expect 3 grade scan scan.cu --json
    first_finding unsupported "$(line_of cudaIpc scan.cu)"
    json '.verdict == "error"'
}

test_damaged_cache_entry_is_made_again() {
    export CS344_CACHE=$scratch/cache
    local entry
    expect 0 grade scan "$submissions/plain_scan.cu" --case tiny
    for entry in "$CS344_CACHE"/*; do truncate --size=-1000 "$entry"; done
    expect 0 grade scan "$submissions/plain_scan.cu" --case tiny
    for entry in "$CS344_CACHE"/*; do
        dd if=/dev/zero of="$entry" bs=500 seek=1 count=4 conv=notrunc status=none
    done
    expect 0 grade scan "$submissions/plain_scan.cu" --case tiny
    count_compiles
    expect 0 grade scan "$submissions/plain_scan.cu" --case tiny
    [[ ! -s compiles ]] || fail "the entries were not written again"
}

test_other_library_is_unsupported_only_when_called() {
    sed -E '1i extern "C" int cublasCreate_v2(void **);
            /^void your_exclusive_scan/{n;s/$/ if (length == 1) cublasCreate_v2(0);/}' \
        "$submissions/plain_scan.cu" >scan.cu
    expect 0 grade scan scan.cu --case tiny
    expect 3 grade scan scan.cu --case one --json
    first_finding unsupported "$(line_of 'cublasCreate_v2(0)' scan.cu)"
    json '.findings[0].message | contains("cublasCreate()")'
}

test_unused_thrust_header_is_not_read() {
    count_compiles
    sed '1i #include <thrust/host_vector.h> // for thrust::host_vector' \
        "$submissions/plain_scan.cu" >scan.cu
    expect 0 grade scan scan.cu --case tiny
    compiled_once
    [[ $(grep -c -- -Ilean compiles) == 2 ]] || fail "the stand-in was not used"
}

test_broken_compiler_is_not_the_students_fault() {
    cp "$submissions/plain_scan.cu" .
    count_compiles 'echo "host_config.h:1:2: error: unsupported GNU version"; exit 1'
    expect 3 grade scan plain_scan.cu --json
    json '.verdict == "error" and .findings == [] and (.error | contains("unsupported GNU"))'
}

test_full_disk() {
    cp "$submissions/plain_scan.cu" .
    count_compiles 'echo "fatal error: error writing to x.ii: No space left on device"; exit 1'
    expect 3 grade scan plain_scan.cu
    complains "is full"
}

test_program_can_be_moved() {
    local prefix="$PWD/another place, 2"
    mkdir -p "$prefix/bin" "$prefix/share/cs344"
    cp "$CS344" "$prefix/bin"
    ln -s "$(dirname "$CS344")/../lib" "$prefix/lib"
    cp -r "$root"/{utils,problem_sets} "$prefix/share/cs344"
    CS344=$prefix/bin/cs344 expect 0 grade scan "$submissions/plain_scan.cu" --case tiny
}

run_test "$@"
