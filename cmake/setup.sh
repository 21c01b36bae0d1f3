#!/usr/bin/env bash
# The slow path of the ./cs344 launcher: installs what is missing, then builds.
#
#   setup.sh program|tests|everything [--yes] [--conda]
#
# It speaks on stderr alone, since stdout may be a command's JSON.
set -euo pipefail
exec >&2

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build
toolkit=$root/.toolkit
stamp=$build/launcher.stamp
log=$build/setup.log

fail() {
    printf 'cs344: %s\n' "$1"
    (($# == 1)) || printf '  %s\n' "${@:2}"
    exit 3
}

has_command() {
    command -v "$1" >/dev/null
}

has_header() {
    # shellcheck disable=SC2086 # the flags are separate words
    echo "#include <$1>" | c++ ${CPPFLAGS:-} -M -MG -x c++ - 2>/dev/null | grep -qF "/$1"
}

# Prints the Debian packages of one group that this machine lacks.
missing_packages() {
    case $1 in
    program)
        has_command gcc || echo gcc
        has_command g++ || echo g++
        has_command addr2line || echo binutils
        has_command cmake || echo cmake
        has_command ninja || has_command make || echo ninja-build
        has_command pkg-config || echo pkg-config
        pkg-config --exists gio-unix-2.0 2>/dev/null || echo libglib2.0-dev
        pkg-config --exists jansson 2>/dev/null || echo libjansson-dev
        pkg-config --exists libdw 2>/dev/null || echo libdw-dev
        pkg-config --exists libedit 2>/dev/null || echo libedit-dev
        [[ -n $nvcc ]] || python3 -m pip --version &>/dev/null || echo python3-pip
        ;;
    tests)
        pkg-config --exists cmocka 2>/dev/null || echo libcmocka-dev
        has_command jq || echo jq
        ;;
    optional)
        has_header opencv2/imgcodecs.hpp || has_header opencv4/opencv2/imgcodecs.hpp ||
            echo libopencv-imgcodecs-dev
        pkg-config --exists libarchive 2>/dev/null || echo libarchive-dev
        has_command bwrap || echo bubblewrap
        ;;
    esac
}

may_use_sudo() {
    [[ $assume_yes == 1 ]] && return
    local answer="" patience=()
    [[ -t 0 ]] || patience=(-t 2)
    printf 'Install them with sudo apt-get? [y/N] '
    read -r "${patience[@]}" answer || true
    [[ -t 0 ]] || echo
    [[ $answer == [Yy]* ]]
}

install_packages() {
    local as_root=()
    has_command apt-get || return 1
    if [[ $(id -u) != 0 ]]; then
        has_command sudo && may_use_sudo || return 1
        as_root=(sudo)
    fi
    # One broken source among the user's own must not stop the rest.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "$@" </dev/null
}

provide_packages() {
    local needed wanted
    mapfile -t needed < <(
        missing_packages program
        [[ $goal != tests ]] || missing_packages tests
    )
    [[ ${#needed[@]} -gt 0 || $goal == everything ]] || return 0
    mapfile -t wanted < <(for group in program tests optional; do missing_packages $group; done)
    # In a conda environment, the system's libraries would not be found.
    if [[ ${#wanted[@]} -gt 0 && -z $conda_prefix ]]; then
        echo "cs344: these packages are missing: ${wanted[*]}"
        install_packages "${wanted[@]}" && return
    fi
    if ((${#needed[@]} > 0)); then
        fail "cannot build without: ${needed[*]}" \
            "On Debian or Ubuntu:    sudo apt-get install ${wanted[*]}" \
            "Anywhere, without root: ./cs344 setup --conda   (see docs/install.md)"
    fi
    ((${#wanted[@]} == 0)) || echo "cs344: going on without ${wanted[*]}; grading needs none of it."
}

is_recent_nvcc() {
    [[ $("$1" --version 2>/dev/null) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12))
}

# cs344-nvcc may be on the PATH under the name of the real one.
offered_nvcc() {
    local candidate
    while read -r candidate; do
        [[ $("$candidate" --dryrun -c cs344-probe.cu 2>&1) != "this is cs344-nvcc" ]] || continue
        echo "$candidate"
        return
    done < <(type -ap "${CS344_NVCC:-nvcc}")
}

find_nvcc() {
    local candidate chosen=""
    # --conda is often a way round the toolkit on the PATH, so it stays chosen.
    [[ -n ${CS344_NVCC:-} || $previous_conda != "$toolkit" ]] || chosen=$toolkit/bin/nvcc
    for candidate in "$chosen" "$nvcc_offered" "$previous_nvcc" "$toolkit/bin/nvcc" \
        /usr/local/cuda/bin/nvcc; do
        [[ -x $candidate ]] || continue
        if is_recent_nvcc "$candidate"; then
            echo "$candidate"
            return
        fi
        echo "cs344: passing over $candidate, since CUDA 12 or later is needed." >&2
    done
}

install_cuda_wheels() {
    local parts=nvcc,cudart,cccl download=$build/wheels version=13.0.2
    # Before 13.2, CUDA's headers clash with those of glibc 2.42 and later.
    if [[ $(getconf GNU_LIBC_VERSION) =~ 2\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 42)); then
        version=13.2.0
    fi
    has_command nvidia-smi && parts+=,sanitizer
    echo "cs344: there is no nvcc, so NVIDIA's CUDA $version goes into .toolkit/ (300 MB)."
    rm -rf "$download"
    python3 -m pip install --quiet --disable-pip-version-check --no-compile --only-binary :all: \
        --target "$download" "cuda-toolkit[$parts,crt,nvvm]==$version" >"$log" 2>&1 ||
        fail "could not download the CUDA Toolkit:" "$(tail -n 1 "$log")" \
            "Check the network and the free disk space, then run this command again."
    # nvcc looks for lib64, and the wheels have lib.
    ln -s lib "$download/nvidia/cu13/lib64"
    rm -rf "$toolkit"
    mv "$download/nvidia/cu13" "$toolkit"
    rm -rf "$download"
}

create_conda_environment() {
    local tool made_from=$toolkit/environment.yml
    tool=$(command -v micromamba mamba conda | head -n 1) || true
    [[ -n $tool ]] ||
        fail "--conda needs micromamba, mamba or conda on the PATH." "docs/install.md says more."
    # A later version of the course may need more packages.
    [[ ! -f $made_from || $(<"$made_from") != "$(<"$root/environment.yml")" ]] || return 0
    echo "cs344: installing environment.yml into .toolkit/."
    rm -rf "$toolkit" "$stamp" "$build/CMakeCache.txt" "$build/CMakeFiles"
    "$tool" env create --yes --quiet --prefix "$toolkit" --file "$root/environment.yml" ||
        fail "could not create the conda environment."
    cp "$root/environment.yml" "$made_from"
}

# Sets nvcc, or leaves it empty, and conda_prefix if that nvcc came with compilers and libraries.
choose_toolchain() {
    nvcc=$toolkit/bin/nvcc
    [[ $use_conda == 1 ]] || nvcc=$(find_nvcc)
    conda_prefix=${nvcc%/bin/nvcc}
    if [[ -d $conda_prefix/conda-meta && -f $conda_prefix/lib/pkgconfig/jansson.pc ]]; then
        export PATH=$conda_prefix/bin:$PATH CMAKE_PREFIX_PATH=$conda_prefix
        # The libraries there need its C++ runtime, which is newer than the compiler's own.
        export LDFLAGS="-L'$conda_prefix/lib' ${LDFLAGS:-}"
    else
        conda_prefix=""
    fi
}

configure() {
    local generator=()
    # CMake's cache holds absolute paths and the compilers, and cannot follow a change of either.
    if [[ -f $stamp && ($previous_root != "$root" || $previous_conda != "$conda_prefix") ]]; then
        rm -rf "$stamp" "$build/CMakeCache.txt" "$build/CMakeFiles"
    fi
    if [[ ! -f $build/CMakeCache.txt ]] && has_command ninja; then
        generator=(-G Ninja)
    fi
    cmake -S "$root" -B "$build" "${generator[@]}" "-DCS344_NVCC=$nvcc" \
        ${CS344_WERROR:+"-DCS344_WERROR=$CS344_WERROR"} \
        ${CS344_PORTABLE:+"-DCS344_PORTABLE=$CS344_PORTABLE"}
}

build_project() {
    local target=program
    [[ $goal != tests ]] || target=all
    if [[ -x $build/bin/cs344 ]]; then
        echo "cs344: bringing the build up to date."
    else
        echo "cs344: building, which takes about a minute the first time."
    fi
    # Written first, so that a file saved during the build counts as newer.
    printf '%s\n' "$root" "$nvcc_offered" "$nvcc" "$conda_prefix" >"$stamp.new" ||
        fail "cannot write to $build."
    if ! { configure && cmake --build "$build" --target "$target" \
        --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"; } >"$log" 2>&1; then
        tail -n 25 "$log"
        fail "the build failed. All of its output is in $log"
    fi
    mv "$stamp.new" "$stamp"
}

goal=$1
assume_yes=0
use_conda=0
for option in "${@:2}"; do
    case $option in
    --yes | -y) assume_yes=1 ;;
    --conda) use_conda=1 ;;
    *)
        echo "cs344: setup has no option '$option'. Its options are --yes and --conda."
        exit 2
        ;;
    esac
done

[[ $(uname -s) == Linux ]] || fail "CS344 Lab runs on Linux, and on Windows in WSL2."
if ! mkdir -p "$build" 2>/dev/null || [[ ! -w $build ]]; then
    fail "cannot write to $build." "Copy the checkout to a folder of your own."
fi
# Two launchers at once must not both build. Some network file systems have no locks.
exec 9>"$build/launcher.lock"
flock 9 || true

previous_root="" previous_nvcc="" previous_conda=""
if [[ -f $stamp ]]; then
    { read -r previous_root && read -r _ && read -r previous_nvcc && read -r previous_conda; } \
        <"$stamp" || true
    [[ $previous_root == "$root" ]] || previous_nvcc=""
fi
nvcc_offered=$(offered_nvcc)

[[ $use_conda == 0 ]] || create_conda_environment
choose_toolchain
provide_packages
if [[ -z $nvcc ]]; then
    install_cuda_wheels
    nvcc=$toolkit/bin/nvcc
fi
build_project 9>&-
