#!/usr/bin/env bash
# Tries ./cs344 in a checkout whose program is ten lines long: check.sh CHECK NVCC
set -euo pipefail
project=$(dirname "$(readlink -f "$0")")/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
checkout="$work/my course"
export CS344_NVCC=$2
unset CS344_HOME

fail() {
    echo "FAILED: $*"
    cat "$work/said"
    exit 1
}

write_program() {
    printf '%s\n' '#include <stdio.h>' '#include <stdlib.h>' \
        "int main(int n, char **words) { printf(\"$1 [%s] %s\", words[n - 1], getenv(\"CS344_HOME\")); return 1; }" \
        >"$checkout/grader/main.c"
}

make_checkout() {
    mkdir -p "$checkout"/{cmake,datasets,grader,problem_sets,simulator,utils}
    cp "$project/cs344" "$checkout"
    cp "$project/cmake/setup.sh" "$checkout/cmake"
    printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(small C)' \
        'set(CMAKE_RUNTIME_OUTPUT_DIRECTORY bin)' 'add_executable(cs344 grader/main.c)' \
        'add_custom_target(program DEPENDS cs344)' >"$checkout/CMakeLists.txt"
    write_program first
}

# launch STATUS ARGUMENT...: sets `printed`, and leaves stderr in $work/said.
launch() {
    local status=0
    printed=$("$checkout/cs344" "${@:2}" 2>"$work/said") || status=$?
    [[ $status == "$1" ]] || fail "cs344 ${*:2} ended with $status, not $1"
}

said() {
    grep -qF -- "$1" "$work/said" || fail "it did not say: $1"
}

builds_when_needed() {
    launch 1 grade "a b.cu"
    said building
    [[ $printed == "first [a b.cu] $checkout" ]] || fail "stdout was: $printed"

    touch "$checkout/problem_sets/student_func.cu"
    launch 1 list
    [[ ! -s $work/said ]] || fail "it built with nothing changed"

    write_program second
    launch 1 list
    [[ $printed == second* ]] || fail "it ran the old program"

    mv "$checkout" "$work/moved"
    checkout=$work/moved
    launch 1 list
    [[ $printed == "second [list] $checkout" ]] || fail "after a move, stdout was: $printed"

    echo 'not C' >"$checkout/grader/main.c"
    launch 3 list
    said "the build failed"
    launch 3 list
    launch 2 setup --no-such-option
}

runs_after_autocrlf() {
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    cp "$project/.gitattributes" "$checkout"
    printf 'as,Windows\r\nsaves,it\r\n' >"$checkout/roster.csv"
    touch "$checkout"/{datasets,problem_sets,simulator,utils}/kept
    git -C "$checkout" init --quiet
    git -C "$checkout" -c core.autocrlf=true add .
    git -C "$checkout" -c core.autocrlf=true checkout-index --all --prefix="$work/clone/"
    diff -r --exclude .git "$checkout" "$work/clone"
    checkout=$work/clone
    launch 1 list
    [[ $printed == "first [list] $checkout" ]] || fail "stdout was: $printed"
}

stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" >"$work/bin/$1"
    chmod +x "$work/bin/$1"
}

asks_before_sudo() {
    mkdir "$work/bin"
    stand_in id 'echo 1000'
    stand_in apt-get 'exit 1'
    stand_in sudo "echo \"\$*\" >>'$work/sudo.log'"
    stand_in pkg-config "[ \"\$2\" != jansson ]"
    # A plain nvcc, also where the real one is part of a conda environment.
    stand_in nvcc 'echo release 13.0'
    export PATH=$work/bin:$PATH CS344_NVCC=$work/bin/nvcc

    launch 3 list </dev/null
    said "sudo apt-get install libjansson-dev"
    launch 3 list <<<n
    [[ ! -e $work/sudo.log ]] || fail "it used sudo without a yes"

    launch 1 list <<<y
    grep -q 'apt-get install .*libjansson-dev' "$work/sudo.log" || fail "it installed nothing"
    rm "$work/sudo.log"
    launch 0 setup --yes </dev/null
    [[ -e $work/sudo.log ]] || fail "--yes was not taken for a yes"
}

follows_environment_file() {
    mkdir "$work/bin"
    stand_in nvcc 'echo release 12.6'
    stand_in apt-get 'exit 1'
    stand_in micromamba "echo created >>'$work/conda.log' && mkdir \"\$6\" && cp -r '$work/bin' \"\$6\""
    export PATH=$work/bin:$PATH
    echo 'dependencies: [glib]' >"$checkout/environment.yml"
    launch 0 setup --conda </dev/null
    launch 0 setup --conda </dev/null
    [[ $(wc -l <"$work/conda.log") == 1 ]] || fail "it made the same environment again"
    echo 'dependencies: [glib, libedit]' >"$checkout/environment.yml"
    launch 0 setup --conda </dev/null
    [[ $(wc -l <"$work/conda.log") == 2 ]] || fail "it kept an environment that lacks a package"
}

make_checkout
"$1"
