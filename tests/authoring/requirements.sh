#!/usr/bin/env bash
# Requirements: their figures, their lines and their points.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

test_every_figure_and_its_line() {
    take_transpose
    cp "$samples/every_fault.cu" .
    sed -i '/^tiny/,$d; s/^course.*/course = rows 64, cols 64/' transpose/set.ini
    printf '%s\n' '[require]' 'parallel = 100' 'work = 10' 'coalesced = 90%' 'bank_conflicts = 0' \
        'global_loads = 2' 'shared_steps = rows' 'atomics = 1' 'launches = 2' 'host_copies = 0' \
        'host_bytes = 3, "my own hint"' >>transpose/set.ini
    expect 1 grade ./transpose every_fault.cu --json
    json '[.requirements[] | select(.name != "work") | [.name, .measured]] ==
          [["parallel", 64], ["coalesced", 12.5], ["bank_conflicts", 3100], ["global_loads", 3],
           ["shared_steps", 4096], ["atomics", 3], ["launches", 3], ["host_copies", 1], ["host_bytes", 4]]'
    json '(.requirements[1].measured - .cases[0].warp_instructions * 32 / 4096 | fabs) < 0.001'
    json '[.findings[] | select(.kind == "requirement" and .severity == "error") | .locations[0].line] |
          del(.[1]) == [8, 8, 8, 8, 8, 12, 22, 20, 20]'
    json '.findings[-1].hint == "my own hint" and .score == 80'
    # A profile is what such a file needs next.
    expect 0 profile ./transpose every_fault.cu
}

test_points_and_a_key() {
    take_transpose
    local naive=$samples/naive_transpose.cu
    # Its rows start in the middle of a sector, which is no fault of the kernel's.
    expect 0 grade ./transpose transpose/solution.cu --json
    json '.score == 110 and .requirements[0].measured == 100'
    expect 1 grade ./transpose "$naive" --report naive.html
    prints "method  failed      0/10  coalesced 12.57% (needs at least 90%)"
    prints "FAIL: 100 of 110 points."
    grep -q "neighbouring threads are 4,000 bytes apart" naive.html
    put lenient.key $'[key]\nset = transpose\n[require]\ncoalesced = advice\nlaunches = 1, 5 points'
    expect 0 grade ./transpose "$naive" --key lenient.key --json
    json '.score == 105 and .max_score == 105 and [.findings[] | [.kind, .severity]] == [["requirement", "warning"]]'
    put none.key $'[require]\ncoalesced = no'
    expect 0 grade ./transpose "$naive" --key none.key --case course --json
    json '.requirements == [] and .findings == []'
    put wrong.key $'[require]\n\nwork = 5 points'
    expect 2 grade ./transpose "$naive" --key wrong.key
    complains "line 3: work needs a limit"
}

test_a_serial_scan_keeps_its_score_unless_a_key_asks() {
    # Many threads are launched, and one of them does it all.
    put serial.cu '__global__ void walk(const unsigned *in, unsigned *out, size_t n)
        { for (size_t i = 0, sum = 0; i < n && threadIdx.x + blockIdx.x == 0; sum += in[i++]) out[i] = sum; }
        void your_exclusive_scan(const unsigned *d_in, unsigned *d_out, size_t n) { walk<<<64, 256>>>(d_in, d_out, n); }'
    expect 0 grade scan serial.cu --json
    json '.score == 100 and (.findings[0] | .kind == "requirement" and .severity == "warning" and .locations[0].line == 2)'
    put strict.key $'[require]\nparallel = 50 points'
    expect 1 grade scan serial.cu --key strict.key --json
    json '.score == 100 and .max_score == 150 and (.requirements[0] | .measured == 1 and .limit == 500)'
}

test_a_later_card_and_its_tensor_cores() {
    take_transpose
    sed -i '/^tiny/,$d; s/^course.*/course = rows 32, cols 48/; s/^title.*/card = 8.6/; s/1e-6/1e-3/' transpose/set.ini
    printf '%s\n' '[require]' 'tensor_cores = 32' >>transpose/set.ini
    expect 1 grade ./transpose "$samples/tensor_transpose.cu" --json
    json '[.findings[].kind] == ["requirement"] and .requirements[0].measured == 16'
    put lenient.key $'[key]\nset = transpose\n[require]\ntensor_cores = 16'
    expect 0 grade ./transpose "$samples/tensor_transpose.cu" --key lenient.key
}

run_test "$@"
