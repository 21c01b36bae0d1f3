#!/usr/bin/env bash
# `cs344 class` and `cs344 doctor` on machines that are set up otherwise than this one.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# script PATH TEXT
script() {
    put "$1" "#!/bin/sh"$'\n'"$2"
    chmod +x "$1"
}

# The value of one of the variables that nvcc sets for itself.
nvcc_setting() {
    "$CS344_NVCC" --dryrun -c empty.cu 2>&1 | sed -n "s/^#\\$ $1=//p" | tail -n 1
}

# The shape of Debian's and Ubuntu's package, in $scratch: bin/nvcc is a script, and the real one has
# a folder of its own, in which nvcc.profile is a link into etc/. The other parts stay where they are,
# and the sandbox shows them as a folder of libraries.
install_debians_nvcc() {
    local parts programs=$scratch/usr/lib/nvidia-cuda-toolkit/bin
    parts=$(nvcc_setting _HERE_)
    mkdir -p "$programs" "$scratch/etc"
    cp "$parts/nvcc" "$programs"
    sed "s|\$(_HERE_)|$parts|g; s|\$(_TARGET_DIR_)|$(nvcc_setting _TARGET_DIR_)|g" \
        "$parts/nvcc.profile" >"$scratch/etc/nvcc.profile"
    ln -s "$scratch/etc/nvcc.profile" "$programs"
    script "$scratch/usr/bin/nvcc" "exec '$programs/nvcc' \"\$@\""
    export CS344_NVCC=$scratch/usr/bin/nvcc LD_LIBRARY_PATH=$parts/..${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

test_nvcc_profile_in_etc_and_a_compiler_of_ones_own() {
    need_sandbox
    install_debians_nvcc
    script "$scratch/opt/bin/g++" "exec '$(command -v g++)' \"\$@\""
    export NVCC_PREPEND_FLAGS="-ccbin $scratch/opt/bin/g++" CS344_CACHE=$scratch/cache
    put "$scratch/etc/secret.h" ""
    put in/right.cu "#if __has_include(\"$scratch/etc/secret.h\")
#error the rest of etc/ is in sight
#endif
$(cat "$solution")"
    expect 0 class scan in --output out
    row right '.score == "100"'
}

# Debian has Thrust in /usr/include, so the course's additions come twice before it: by a link in
# the build's folder, and by CPATH.
test_thrust_among_the_systems_headers() {
    local header
    for header in functional device_vector copy execution_policy extrema host_vector sequence; do
        put "usr/include/thrust/$header.h" "#pragma once"$'\n'"real_$header"
    done
    ln -s "$root/utils/thrust" thrust
    printf '#include <thrust/%s.h>\n' functional device_vector |
        CPATH=$root/utils g++ -E -xc++ -I. -isystem usr/include - >"$scratch/out"
    prints real_functional
    prints real_device_vector
}

# As after `./cs344 setup --conda`.
test_toolchain_inside_the_checkout() {
    need_sandbox
    local course=$scratch/course
    mkdir -p "$course/build/share/cs344"
    cp -r "$(dirname "$CS344")"/../lib "$root"/{problem_sets,reference,utils} "$course"
    mv "$course/lib" "$course/build"
    install -D "$CS344" "$course/build/bin/cs344"
    ln -s "$course"/{problem_sets,reference,utils} "$course/build/share/cs344"
    script "$course/.toolkit/bin/nvcc" "exec '$CS344_NVCC' \"\$@\""
    put "$course/.toolkit/include/own.h" ""
    export CS344=$course/build/bin/cs344 CS344_NVCC=$course/.toolkit/bin/nvcc
    put in/ada.cu "#include \"$course/.toolkit/include/own.h\"
#include \"$course/reference/scan/solution.cu\""
    expect 0 class scan in --output out
    row ada '.message | contains("solution.cu: No such file")'
}

test_compiler_that_works_only_outside_the_sandbox() {
    need_sandbox
    put "$scratch/elsewhere/site.h" ""
    export NVCC_APPEND_FLAGS="-include $scratch/elsewhere/site.h"
    put in/right.cu "$(cat "$solution")"
    expect 3 class scan in --output out
    says "nvcc cannot build a test program in it"
    says "site.h: No such file"
    [[ ! -e out/grades.csv ]]

    expect 0 doctor --json
    json '.simulator and (.checks[] | select(.subject == "sandbox")
          | .state == "problem" and (.text | contains("site.h: No such file")))'
}

test_apparmor() {
    script "$scratch/real/bwrap" \
        "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1"
    mkdir "$scratch/bin"
    ln -s "$scratch/real/bwrap" "$scratch/bin"
    PATH=$scratch/bin:$PATH
    local profile="profile cs344-bwrap \"$scratch/real/bwrap\" flags=(unconfined) {"
    put in/ada.cu
    expect 3 class scan in --output out
    says "$profile"
    says "userns,"
    says "sudo apparmor_parser -r /etc/apparmor.d/cs344-bwrap"
    expect 0 doctor
    prints "cannot use it: bwrap: loopback: Failed RTM_NEWADDR"
    prints "$profile"

    script "$scratch/real/bwrap" "echo 'bwrap: No permissions to create new namespace' >&2; exit 1"
    expect 3 class scan in --output out
    says "No permissions"
    ! grep -q AppArmor "$scratch/err" || fail "it blamed AppArmor"
}

# With a card that any job can open. A run that takes it gets as far as the sandbox.
test_slurm_job_takes_only_the_gpu_that_it_was_given() {
    script "$scratch/bin/bwrap" "echo 'bwrap: not here' >&2; exit 1"
    PATH=$scratch/bin:$PATH
    export LD_LIBRARY_PATH=$STAND_IN_DRIVER DRIVER_VERSION=99000 CARD_MAJOR=8 SLURM_JOB_ID=7
    unset CUDA_VISIBLE_DEVICES SLURM_JOB_GPUS SLURM_STEP_GPUS
    put in/ada.cu
    local command=(class scan in --output out --backend gpu) given
    expect 3 "${command[@]}"
    says "Slurm gave this job no GPU"
    for given in SLURM_JOB_GPUS SLURM_STEP_GPUS CUDA_VISIBLE_DEVICES; do
        (
            export "$given=0"
            expect 3 "${command[@]}"
            says "bwrap: not here"
        )
    done
}

test_processor_without_avx2() {
    [[ $NEEDS_AVX2 ]] || skip "this build runs on any processor"
    need qemu-x86_64
    script "$scratch/old" "exec qemu-x86_64 -cpu Nehalem '$CS344' \"\$@\""
    CS344=$scratch/old
    put in/right.cu "$(cat "$solution")"
    expect 3 class scan in --output out --no-sandbox
    row right '.score == "" and .verdict == "error" and (.message | contains("AVX2"))'
    # The job that merges may land on such a node, and needs no simulator.
    rm out/grades.csv
    expect 3 class scan in --output out --no-sandbox --merge
    row right '.score == "" and (.message | contains("AVX2"))'

    put empty.cu "int main() {}"
    expect 3 check empty.cu
    complains "CS344_PORTABLE=ON"
}

run_test "$@"
