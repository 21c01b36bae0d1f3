#!/usr/bin/env bash
# What a finding shows beyond its kind and line: values, callers, launches, shapes and names.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

# The line that ends with "// $1".
marked() {
    grep -n -m1 -- "// $1\$" "$file" | cut -d: -f1
}

# at MARK FILTER: the finding at that line passes the filter.
at() {
    json "first(.findings[] | select(.locations[0].line == $(marked "$1"))) | $2"
}

shows() {
    at "$1" ".locations[0].values == $2"
}

says() {
    jq -r '.findings[].message' "$scratch/out" | grep -qF -- "$1" || fail "no finding says: $1"
}

check_values() {
    expect 1 check "$file" --json --sarif log.sarif --report page.html -- values
    shows guarded '{i: "256", n: "256"}'
    shows rows '{at: "262", column: "8", row: "6", "size.width": "32", "size.height": "8"}'
    shows branches '{place: "550"}'
    shows counting '{next: "256"}'
    shows wrapping '{i: "-1"}'
    shows member '{row: "16", pitch: "16", column: "3"}'
    json 'all(.findings[]; has("launch") | not)'
    says "write to \`d_out[256]\`"
    says "read of \`d_in[259]\`"
    for report in log.sarif page.html; do
        grep -qF "with i = 256, n = 256" $report || fail "$report lacks the values"
        grep -qF "called from here, with last = 16" $report || fail "$report lacks the caller"
    done
}

check_callers_and_launches() {
    expect 1 check "$file" --json -- callers
    at helper "[.locations[0].callers[] | [.line, .values]] ==
               [[$(marked middle), {k: \"255\"}], [$(marked outer), {i: \"255\", n: \"256\"}]]"
    at fill "[.locations[0].callers[].line] == [$(marked "fill's caller")]"
    at shift '.launch == {kernel: "shift", number: 3, count: 10} and (.locations[0] | has("callers") | not)'
    says "in kernel shift (launch 3 of 10)"
    says "\`d_particles[10]\` is past the end of its 10 elements"
    shows structures '{p: "10", count: "10"}'

    expect 1 check "$file" --json -- fatal
    at far '.launch == {kernel: "far", number: 3}'
    shows far '{by: "268435456"}'
}

check_shapes() {
    expect 1 check "$file" --json -- shapes
    says "race on shared \`tile[2][2]\`"
    at put "all(.locations[]; [.callers[].line] == [$(marked "put's caller")])"
    says "race on shared \`particles[3].cell[1]\`"
    says "race on shared \`corner[1][0]\`"
    says "\`weights[3][1]\` is past the end of its 3 x 5 elements"
    says "\`cube[0][0][-1]\` is before the start of its 2 x 3 x 4 elements"
    says "shared \`unset[1][3]\` is read"
}

test_program() {
    cp "$programs/bad_indices.cu" .
    file=bad_indices.cu
    check_values
    check_callers_and_launches
    check_shapes
    expect 1 check $file --json --budget 1000000 -- loop
    at endless "[.kind, .locations[1:][].line] == [\"timeout\", $(marked repeated)]"
}

test_submission() {
    file=grey.cu
    cat >$file <<'END'
#include "cs344.h"

__global__ void convert(const uchar4 *in, unsigned char *out, int rows, int cols)
{
    __shared__ float tile[4][8];
    int column = blockIdx.x * 8 + threadIdx.x, row = blockIdx.y * 4 + threadIdx.y, spare;
    if (row <= rows && column < cols)
        out[row * cols + column] = 0; // store
    tile[threadIdx.y][threadIdx.x / 2] = column; // race
    __syncthreads();
    if (row == 0 && column == 0)
        out[0] = tile[0][cols % 2];
}

static void step(const uchar4 *in, unsigned char *out, int rows, int cols)
{
    convert<<<dim3(cols / 8 + 1, rows / 4 + 1), dim3(8, 4)>>>(in, out, rows, cols);
}

void your_rgba_to_greyscale(const uchar4 *const, uchar4 *const d_in, unsigned char *const d_out,
                            size_t rows, size_t cols)
{
    step(d_in, d_out, rows, cols);
    step(d_in, d_out, rows, cols);
}
END
    expect 1 grade greyscale $file --case tiny --trace --json
    at store '.locations[0].values | .row == .rows and .column == "0" and has("cols")'
    at store '.launch.number == 1 and .launch.count == 2'
    at race '.message | test("tile(\\[[0-3]\\]){2}")'
    json '.cases[0].trace | contains(", (8, 4)>>>")'
    json '[.compiler_warnings[].line] == [6]'
}

test_drop_in() {
    cp "$programs/bad_indices.cu" .
    "$CS344-nvcc" bad_indices.cu -o program
    ! ./program shapes 2>"$scratch/err" || fail "it passed"
    reports "race on shared \`tile[2][2]\`"
    reports "called from here"
}

test_compiler_warnings() {
    file=warns.cu
    cat >$file <<'END'
template <class T> __device__ T half_of(T x) { if (x > 0) return x / 2; } // return
__global__ void halve(int *value)
{
    int spare; // unused
    *value = half_of(8) + half_of(8.0f);
}
int main(int count, char **) { return count - 1; }
END
    expect 0 check $file
    reports "warns.cu:$(marked return): warning: missing return statement"
    ! grep -q spare "$scratch/err" || fail "a program that passes is told of what it does not use"
    # From here on the build comes from the cache.
    expect 1 check $file --sarif log.sarif --report page.html -- fail
    reports "warns.cu:$(marked unused): warning: variable \"spare\""
    grep -qF "missing return statement" page.html || fail "the page lacks the warning"
    [[ $(jq -c '[.runs[0].results[].ruleId]' log.sarif) == '["compiler_warning","compiler_warning"]' ]] ||
        fail "the log lacks the warnings"
    expect 0 check $file --json
    json ".findings == [] and [.compiler_warnings[].line] == [$(marked return), $(marked unused)]"
}

# pasted CODE WORDS LINE COLUMN
pasted() {
    printf 'int main()\n{\n%b\n}\n' "$1" >pasted.cu
    expect 1 check pasted.cu --json
    says "$2"
    json "[.findings[].locations[0] | .line, .column] == [$3, $4]"
}

test_pasted_characters() {
    pasted 'int\xc2\xa0n = 1;' "no-break space (U+00A0)" 3 4
    pasted 'int\xa0n = 1;\nreturn n;' "no-break space (U+00A0)" 3 4
    pasted '/* \xc3\xa9 */ return 2 \xe2\x80\x93 2;' "en dash" 3 18
    pasted 'int n\xe2\x80\x8b = 0;\nreturn n;' "zero-width space" 3 6
    pasted 'int count = 0;\nreturn \xd1\x81ount;' "Cyrillic letter" 4 8

    # In a comment, a string or a name that is meant so, they are innocent of an error beside them.
    printf 'int main() { int \xcf\x80 = *"\xe2\x80\x9c"; return \xcf\x80 + m; } // \xe2\x80\x93\n' >innocent.cu
    expect 1 check innocent.cu --json
    json '[.findings[].message] == ["identifier \"m\" is undefined"]'
}

run_test "$1"
