#!/usr/bin/env bash
# Submissions that misbehave fail their case, and nothing is left behind however cs344 ends.
source "$(dirname "$0")/harness.sh"

# ends_with MISCHIEF KIND WORDS ARGUMENT...: the only finding, at the line marked with MISCHIEF.
ends_with() {
    MISCHIEF=$1 expect 1 grade scan "$submissions/mischief.cu" --json "${@:4}"
    first_finding "$2" "$(line_of "// $1" "$submissions/mischief.cu")"
    json "(.findings | length == 1) and (.findings[0].message | contains(\"$3\"))"
}

test_early_ends() {
    ends_with exits crash "exit(0)" --case tiny
    ends_with crashes crash "null pointer" --case tiny
    ends_with vanishes crash "ended with status 0" --case tiny
}

test_endless_kernel_skips_larger_cases() {
    printf '[limits]\ntime_factor = 0.2\n' >quick.key
    ends_with spins_on_device timeout "" --jobs 2 --key quick.key
    json '[.cases[] | select(.status != "skipped") | .name] == ["tiny", "course"] and .score == 0'
}

test_endless_host_loop() {
    ends_with spins_on_host timeout "host code" --case tiny
}

test_sleeper() {
    ends_with sleeps timeout "waiting for 10 seconds" --case tiny
}

test_flood_of_output() {
    ends_with floods crash "more than 64 MiB"
}

test_endless_allocation() {
    ends_with hoards crash "more than 2048 MiB"
}

test_slow_allocation_is_no_timeout() {
    printf '[key]\nformat = 1\n[limits]\ntime_factor = 0.2\nmemory_mib = 256\n' >slow.key
    MISCHIEF=creeps expect 1 grade scan "$submissions/mischief.cu" --json --case tiny --key slow.key
    json '[.findings[] | .kind, (.message | contains("more than 256 MiB"))] == ["crash", true]'
}

# interrupt SIGNAL PROGRAM: signals cs344 once PROGRAM has started.
interrupt() {
    # Without job control, a background command would ignore SIGINT.
    set -m
    MISCHIEF=sleeps "$CS344" grade scan "$submissions/mischief.cu" >"$scratch/out" &
    eventually is_running "$2"
    kill "-$1" $!
    local status=0
    wait $! || status=$?
    ((status == 128 + $(kill -l "$1"))) || fail "status $status after SIG$1"
}

test_control_c() {
    interrupt INT worker
    has_no_files || fail "files outlived cs344"
    omits FAIL
}

test_kill_9() {
    CS344_CACHE=$scratch/cache interrupt KILL nvcc
    eventually has_no_files
    interrupt KILL worker
    eventually has_no_files
}

run_test "$@"
