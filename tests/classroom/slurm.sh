#!/usr/bin/env bash
# `cs344 class --slurm` on a real Slurm of one node, which the test starts on loopback and stops.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
PATH=$PATH:/usr/sbin
daemons=()

stop_slurm() {
    scancel --user root || true
    kill "${daemons[@]}" || true
    wait
    daemons=()
}

# Two ports in a row that nothing listens on, below those that the system hands out.
free_port() {
    local port=$((20000 + RANDOM % 10000))
    while grep -qE ":($(printf '%04X|%04X' $port $((port + 1)))) " /proc/net/tcp; do
        port=$((port + 2))
    done
    echo $port
}

node_is_idle() {
    [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]]
}

queue_is_empty() {
    [[ -z $(squeue --noheader) ]]
}

start_slurm() {
    local home=$scratch/slurm port
    port=$(free_port)
    mkdir -p "$home/state" "$home/spool"
    export SLURM_CONF=$home/slurm.conf
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$home/munge.socket
SlurmUser=root
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=teaching Nodes=localhost
END
    (umask 077 && head -c 128 /dev/urandom >"$home/munge.key")
    trap '((${#daemons[@]} == 0)) || stop_slurm; rm -rf "$scratch"' EXIT
    munged --foreground --force --key-file "$home/munge.key" --socket "$home/munge.socket" \
        --pid-file "$home/munge.pid" --seed-file "$home/munge.seed" 2>"$home/munged.log" &
    daemons+=($!)
    eventually test -S "$home/munge.socket"
    slurmctld -D &
    daemons+=($!)
    slurmd -D -N localhost &
    daemons+=($!)
    eventually node_is_idle
}

test_gives_the_grades_of_a_local_run() {
    need munged slurmctld slurmd sbatch unshare
    ((EUID == 0)) || skip "Slurm's daemons need root"
    need_sandbox
    [[ $(uname -n) == localhost ]] || skip "the host name cannot be changed"

    put "it's 100%/right.cu" "$(cat "$solution")"
    put "it's 100%/broken.cu" "#error not yet"
    put "it's 100%/essay.pdf"
    put scan.key $'[key]\nseed = 77\n[weights]\ncourse = 10'
    local command=(class scan "it's 100%" --key scan.key)
    expect 0 "${command[@]}" --output local

    start_slurm
    expect 3 "${command[@]}" --output out --slurm --sbatch=--partition=missing
    says "Slurm refused the job"
    # The node has a card, which the shell that submits has been given, and the tasks have not.
    LD_LIBRARY_PATH=$STAND_IN_DRIVER DRIVER_VERSION=99000 CARD_MAJOR=8 CUDA_VISIBLE_DEVICES=0 \
        SLURM_JOB_GPUS=0 SBATCH_EXPORT=NONE \
        expect 0 "${command[@]}" --output out --slurm --tasks 2 --sbatch=--partition=teaching
    prints "2 tasks for 2 students"
    until queue_is_empty; do sleep 0.5; done
    rm out/grades.csv
    expect 0 "${command[@]}" --output out --slurm --sbatch=--partition=teaching
    prints "Nobody is left to grade"
    until queue_is_empty; do sleep 0.5; done
    stop_slurm

    tail out/slurm/*
    [[ $(grep -l '^\[1/' out/slurm/task-* | wc -l) -ge 1 && $(find out/slurm -name 'task-*' | wc -l) == 2 ]]
    row right '.score == "60"'
    diff local/grades.csv out/grades.csv
    grep -q "Slurm gave this job no GPU" out/reports/right.json
    diff -r -I "No GPU" local/reports out/reports
}

# Slurm listens on the address of the host's name, so the test gets a name that means loopback.
if [[ $(uname -n) != localhost ]] && unshare --uts true; then
    exec unshare --uts sh -c 'hostname localhost && exec "$@"' sh "$0" "$@"
fi
run_test "$@"
