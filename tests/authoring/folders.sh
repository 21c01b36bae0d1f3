#!/usr/bin/env bash
# Grading with a set in a folder: its types, its kinds of entry point, and its own faults.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

test_every_type_goes_there_and_back() {
    local parameters='const int8_t *a, const uint16_t *b, const long long *c, const half *d,
    const __nv_bfloat16 *e, double *f, uint64_t *g, half *h, __nv_bfloat16 *k, float scale, double shift,
    int sign, unsigned n'
    declare_set types "short mix($parameters)" '[arguments]
a = input, n, bits
b = input, n, bits
c = input, n, integers(-2^62, 2^62)
d = input, n
e = input, n, normal(0, 100)
f = inout, n, relative 1e-15
g = output, n
h = output, n
k = output, n
scale = 2
shift = uniform(1, 2)
sign = -1
[cases]
course = n 200'
    local body='f[i] = f[i] / 3 + shift; g[i] = c[i] + a[i] * sign + b[i]; h[i] = (float)d[i] * scale;
        k[i] = (float)e[i] + 1;'
    put types/reference_calc.c "#include <stdint.h>
        short reference_calc($(sed -E 's/half|__nv_bfloat16/float/g' <<<"$parameters"))
        { for (unsigned i = 0; i < n; i++) { $body } return sign * 300; }"
    put right.cu "#include <cuda_bf16.h>
        #include <cuda_fp16.h>
        #include <stdint.h>
        __global__ void each($parameters) { unsigned i = threadIdx.x; $body }
        short mix($parameters) { each<<<1, n>>>(a, b, c, d, e, f, g, h, k, scale, shift, sign, n); return sign * 300; }
        int main() { return 1; }"
    expect 0 grade ./types right.cu --json
    json '.score == 100 and .findings == []'
    sed 's|f\[i\] / 3|(float)f[i] / 3|' right.cu >single.cu
    expect 1 grade ./types single.cu --json
    json '.findings[0] | .output.name == "f" and (.message | contains("may be off by"))'
}

test_a_kernel_as_the_entry_point() {
    declare_set twice "__global__ void twice(float *d_data, int rows, int cols)" \
        'launch = grid ceil(cols / 16) x ceil(rows / 16), block 16 x 16
[arguments]
d_data = inout, rows x cols
[cases]
course = rows 40, cols 70'
    put twice/reference_calc.c 'void reference_calc(float *d, int rows, int cols) { for (int i = 0; i < rows * cols; i++) d[i] *= 2; }'
    put right.cu 'extern "C" __global__ void twice(float *__restrict__ data, int rows, int cols)
{
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    if (x < cols && y < rows)
        data[y * cols + x] *= 2;
}'
    expect 0 grade ./twice right.cu
    sed 's/y < rows/y <= rows/' right.cu >past.cu
    expect 1 grade ./twice past.cu --json
    first_finding out_of_bounds 5
    json '.findings[0].message | contains("`data[")'
    sed 's/, int cols//; s/cols/70/g' right.cu >other.cu
    expect 1 grade ./twice other.cu --json
    first_finding compile_error 1
    json '.findings[0].message | contains("does not have the signature")'
    # The adapter that follows the file must not show in what is said of it.
    sed '$d' right.cu >open.cu
    expect 1 grade ./twice open.cu --all
    prints "open.cu:5: error: expected a"
    omits adapter
}

test_a_device_function_with_a_value_for_each_thread() {
    declare_set clamp "__device__ float clamp(float x, float most)" 'launch = grid ceil(n / 64), block 64
[arguments]
x = input, n
most = 0.5
return = output, n
[cases]
course = n 100'
    put clamp/reference_calc.c '#include <math.h>
        void reference_calc(const float *x, float most, float *out);
        void clamp_all(const float *x, float most, float *out, int n) { while (n--) out[n] = fminf(x[n], most); }'
    sed -i '2a reference = clamp_all(x, most, result, n)' clamp/set.ini
    put right.cu '__device__ float clamp(float x, float most) { return x < most ? x : most; }'
    expect 0 grade ./clamp right.cu --input x=0,1,-3
    prints "the return value = 0 0.5 -3"
    put none.cu '__device__ float limit(float x, float most) { return x; }'
    expect 1 grade ./clamp none.cu
    prints "this file does not define \`clamp\`"
}

test_half_of_the_old_exam() {
    cp "$samples/old_exam.cu" .
    expect 1 grade warp_reduce old_exam.cu --json
    json '.score == 50 and ([.findings[].pattern] == ["entry_point_missing"]) and
          any(.notes[]; startswith("old_exam.cu:8:") and contains("__ballot_sync"))'
    expect 0 grade warp_reduce old_exam.cu --case tiny_warp_reduce
    omits "own main"
    expect 1 grade warp_reduce "$root/student/mistakes/warp_reduce/lock_step.cu" --case tiny
    prints "lock step: in code that only one warp runs, the barrier is __syncwarp()"
    put serial.cu '__device__ unsigned shared_reduce(unsigned p, volatile unsigned *s)
        { s[threadIdx.x] = p; __syncwarp(); unsigned sum = 0; for (int i = 0; i < 32; i++) sum += s[i]; return sum; }
        __device__ unsigned warp_reduce(unsigned p, volatile unsigned *s) { return shared_reduce(p, s); }'
    expect 1 grade warp_reduce serial.cu --json
    json '.score == 80 and [.requirements[] | [.status, .measured]] == [["fail", 33], ["fail", 33]]'
}

# at_fault BODY WORDS: of the reference.
at_fault() {
    put transpose/reference_calc.c "#include <stdlib.h>
        #include <unistd.h>
        void reference_calc(const float *in, float *out, size_t rows, size_t cols) { $1 }"
    expect 3 grade ./transpose transpose/solution.cu --case tiny --json
    json '.verdict == "error" and .findings == []'
    reports "the set transpose is at fault"
    reports "$2"
}

test_a_broken_reference_is_the_sets_fault() {
    take_transpose
    at_fault 'out[rows * cols] = 0;' "in the case tiny, the reference crashed"
    at_fault 'exit(0);' "ended early"
    at_fault 'pause();' "was stopped after waiting"
    at_fault 'out[1] = 0.0 / 0;' "NaN for d_out[1]"
    at_fault 'out = ;' "reference_calc.c:3"
    at_fault 'void absent(void); absent();' "absent"
    put transpose/reference_calc.c 'void reference_calc(const double *in, float *out, long rows, long cols) {}'
    expect 3 verify ./transpose
    reports "set.ini:4"
    rm transpose/reference_calc.c
    expect 3 grade ./transpose transpose/solution.cu
    reports "reference_calc.c"
}

# The course's sets have the same format, and so work anywhere. This one makes inputs of its own
# lengths, explains mismatches and refuses inputs.
test_a_copy_of_a_set_of_the_course() {
    cp -r "$root/problem_sets/work_queue" .
    local file=$root/problem_sets/work_queue/student_func.cu
    expect 1 grade work_queue "$file" --case grid --json
    cp "$scratch/out" built_in.json
    expect 1 grade ./work_queue "$file" --case grid --json
    cmp built_in.json "$scratch/out"
    rm work_queue/grader.c
    expect 3 grade ./work_queue "$file"
    reports "grader_make()"
}

test_verify() {
    expect 0 new mine
    sed -i 's/^edge = .*/edge = n 512/; /^tiny/d; s/n 100000/n 4096/' mine/set.ini
    expect 0 verify ./mine --mistakes 6 --json
    json '.sound and .planted == 6 and .caught + (.survivors | length) == 6 and
          all(.checks.solution, .checks.skeleton, .checks.budget; .status == "pass")'
    # With whole blocks alone, the cases cannot see a wrong bounds check.
    json 'any(.survivors[]; .line == 7 and .file == "mine/solution.cu")'

    cp mine/solution.cu mine/student_func.cu
    expect 1 verify ./mine --mistakes 0
    prints "it passes as it is"
    sed -i 's/^coalesced.*/launches = 0/' mine/set.ini
    expect 1 verify ./mine
    prints "[requirement]"
    prints "The set is not sound."
}

test_verify_sees_a_tight_budget() {
    declare_set slow "__global__ void spin(unsigned *d_out)" 'launch = grid 1, block 32
[arguments]
d_out = output, 32
[cases]
course ='
    put slow/reference_calc.c 'void reference_calc(unsigned *out) { for (int i = 0; i < 32; i++) out[i] = 1; }'
    put slow/solution.cu '__global__ void spin(unsigned *out)
        { unsigned x = threadIdx.x; for (int i = 0; i < 300000; i++) x = x * x + i; out[threadIdx.x] = 1 + (x == 7); }'
    put tight.key $'[limits]\ntime_factor = 0.01'
    expect 1 verify ./slow --key tight.key --json --mistakes 0
    json '.checks | .solution.status == "pass" and .budget.status == "fail" and .skeleton.status == "fail"'
}

run_test "$@"
