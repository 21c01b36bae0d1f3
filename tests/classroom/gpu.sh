#!/usr/bin/env bash
# `cs344 class` on a real card: the sandbox, the queue, and points for speed.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
visible_devices=${CUDA_VISIBLE_DEVICES-all}

need_gpu() {
    unset CUDA_VISIBLE_DEVICES
    [[ $visible_devices == all ]] || export CUDA_VISIBLE_DEVICES=$visible_devices
    nvidia-smi -L &>/dev/null || skip "there is no GPU"
}

# from_call N ACTION: the reference solution, which from its Nth call on does ACTION instead.
from_call() {
    sed 's/your_exclusive_scan/scanAll/' "$solution"
    cat <<END
__global__ void linger()
{
    for (long long end = clock64() + 20000000; clock64() < end;) {}
}

void your_exclusive_scan(const unsigned *d_in, unsigned *d_out, size_t count)
{
    static int calls;
    static unsigned *d_kept;
    static cudaStream_t side;
    size_t bytes = count * sizeof *d_in;
    if (++calls >= $1) {
        $2;
        return;
    }
    scanAll(d_in, d_out, count);
    if (count == 10007) {
        cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
        cudaMalloc(&d_kept, bytes);
        cudaMemcpy(d_kept, d_out, bytes, cudaMemcpyDeviceToDevice);
    }
}
END
}

# Each shortcut is right in every case of a grade, and shows itself only when it is timed.
test_shortcuts_earn_no_points_for_speed() {
    need_gpu
    put in/honest.cu "$(cat "$solution")"
    put in/replay.cu "$(from_call 3 'cudaMemcpy(d_out, d_kept, bytes, cudaMemcpyDeviceToDevice)')"
    put in/warm_up.cu "$(from_call 3 '')"
    put in/side_stream.cu "$(from_call 3 'scanAll(d_in, d_out, count); linger<<<1, 1, 0, side>>>()')"
    put scan.key $'[weights]\nscale = 5\n[speed]\npoints = 10\nzero_at = 0.1\nfull_at = 0.3\ncase = prime'
    expect 0 class scan in --output out --key scan.key --devices 0 --backend gpu
    cat out/grades.csv
    row honest '.score == "115" and .scale == "5" and .speed == "10" and (.speedup | tonumber) >= 0.3'
    rows '.[1:] | length == 3 and all(.verdict == "pass" and .speed == "0" and .score == "105")'
    grep -q 'output was wrong' out/reports/replay.json
    grep -q 'output was wrong' out/reports/warm_up.json
}

run_test "$@"
