#!/usr/bin/env bash
# cs344 watch, on a pseudo-terminal that script(1) provides.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

file=student/pixel_count/student_func.cu

# start_watching ARGUMENT...: also notes the exit status, and the terminal's settings on each side.
start_watching() {
    mkfifo "$scratch/keys"
    # A background job ignores Ctrl-C unless job control is on.
    set -m
    SHELL=/bin/bash TERM=xterm script --quiet --flush --log-out /dev/null --command \
        "trap : INT; stty -g >before; \"\$CS344\" watch $*; s=\$?; stty -g >after; echo \$s >status" \
        <"$scratch/keys" >>"$scratch/out" &
    set +m
    terminal=$!
    exec 3>"$scratch/keys"
    trap 'kill "$terminal" 2>/dev/null || true; rm -rf "$scratch"' EXIT
}

shows() {
    eventually grep -aqF -- "$1" "$scratch/out"
}

# These two forget what was on the screen before.
press() {
    : >"$scratch/out"
    printf '%b' "$1" >&3
}

save() {
    cat >"$file.new"
    : >"$scratch/out"
    mv "$file.new" "$file"
}

# ends_with KEY STATUS
ends_with() {
    press "$1"
    eventually test -s status
    wait "$terminal"
    [[ $(<status) == "$2" ]] || fail "watch ended with $(<status), not $2"
    cmp before after || fail "the terminal's settings were not put back"
}

# A file that counts nothing, and that hangs on the case `many_images` after noting its process.
write_hanging_file() {
    mkdir -p "$(dirname "$file")"
    cat >"$file" <<END
#include <stdio.h>
#include <unistd.h>
void your_count_above(const unsigned char *, unsigned *, size_t numImages, size_t, size_t, unsigned char)
{
    if (numImages != 1025)
        return;
    FILE *note = fopen("$PWD/hanging", "w");
    fprintf(note, "%d", getpid());
    fclose(note);
    pause();
}
END
}

test_from_the_skeleton_to_the_next_set() {
    start_watching pixel_count
    shows 'FAIL'
    cmp "$file" "$root/problem_sets/pixel_count/student_func.cu"
    press h && shows 'Hint 1 of 3'
    press h && shows 'Hint 2 of 3'

    save <<<'int broken = ;'
    shows 'student_func.cu:1: '
    save <"$root/reference/pixel_count/solution.cu"
    shows 'press n to go on'
    press l && shows '1 of '
    press n && shows 'bounds: watching student/bounds/student_func.cu'
    ends_with q 0

    cmp "$file" "$root/reference/pixel_count/solution.cu"
    expect 0 list pixel_count --json
    json '.sets[0].progress == "passed"'
    expect 0 hint pixel_count
    prints 'Hint 3 of 3'
}

test_shows_the_first_failure_early_and_cancels_a_stale_run() {
    write_hanging_file
    start_watching
    shows 'The first failure'
    shows 'pixel_count: watching' && shows 'for 2 images of 2 x 2'
    eventually test -s hanging
    save <<<'int broken = ;'
    shows 'does not compile'
    omits 'timeout'
    [[ ! -d /proc/$(<hanging) ]] || fail "the stale run goes on"
    ends_with q 0
}

test_announces_a_race_that_has_yet_to_be_confirmed() {
    mkdir -p "$(dirname "$file")"
    cat >"$file" <<'END'
#include <unistd.h>
__global__ void count(unsigned *counts)
{
    __shared__ unsigned parts[64];
    parts[threadIdx.x] = threadIdx.x;
    if (threadIdx.x == 0)
        counts[blockIdx.x] = parts[63];
}
void your_count_above(const unsigned char *, unsigned *counts, size_t images, size_t, size_t, unsigned char)
{
    count<<<images, 64>>>(counts);
    // A run that ends at once would go straight to its report.
    if (images == 1025)
        pause();
}
END
    start_watching pixel_count
    shows 'A possible '
    omits '[race]'
    ends_with q 0
}

test_ctrl_c_stops_everything() {
    write_hanging_file
    start_watching pixel_count --case many_images
    eventually test -s hanging
    ends_with '\003' 130
}

test_outlives_a_deleted_file() {
    write_hanging_file
    start_watching pixel_count --case tiny
    shows 'FAIL'
    rm "$file"
    shows 'No such file'
    save <<<'int broken = ;'
    shows 'does not compile'
    ends_with '\004' 0
}

test_profiles_each_save() {
    cp -r "$root/problem_sets/pixel_count" .
    mkdir -p "$(dirname "$file")"
    echo 'int broken = ;' >"$file"
    start_watching ./pixel_count --case tiny --card t4
    shows 'does not compile'
    press p && shows 'There is a profile once this case passes.'
    save <"$root/reference/pixel_count/solution.cu"
    shows 'Times are estimates (T4, not validated)' && shows 'memory floor'
    omits 'last run' && omits 'global load'
    save <"$root/reference/pixel_count/solution.cu"
    shows 'unchanged since the last run'
    press a && shows 'global load'
    press p && shows 'pixel_count: watching'
    ends_with q 0
}

test_without_a_terminal() {
    expect 0 watch <<<'hlq'
    prints 'greyscale: watching' && prints 'Hint 1 of' && prints 'Electives' && omits $'\033'
    expect 2 watch scna
    complains "Did you mean 'scan'"
}

test_program() {
    mkdir include
    cp "$programs/racy.cu" .
    sed -i '1i #include <choice.h>' racy.cu
    file=include/choice.h
    : >$file
    start_watching racy.cu -Iinclude
    shows "[race]"
    save <<<'#define FIXED'
    shows "first is 63"
    shows "PASS"
    press p && shows 'Estimated time'
    omits 'last run'
    press r && shows 'unchanged since the last run'
    press p && shows 'PASS'
    file=racy.cu
    save <<<'int main() { for (;;) {} }'
    shows "running ..."
    press s
    shows "the host is here"
    ends_with q 0
}

run_test "$@"
