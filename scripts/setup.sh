#!/usr/bin/env bash
# Installs what is missing and says so, or prints the command that would. Silent when nothing is missing.
#   setup.sh libraries [GROUP...]      what building needs, and what the groups add
#   setup.sh toolkit BINARY [FOLDER]   a CUDA Toolkit, in FOLDER or .toolkit/, unless the lab in BINARY finds one
#   setup.sh python [FILE]             the packages of tests/requirements.txt, or of that file, in .venv/
set -u

toolkit=$(cd "$(dirname "$0")/.." && pwd)/.toolkit
groups="tests remote bench linters fuzz deb"
apt_install=(apt-get install -y --no-install-recommends)
sudo=sudo
[[ $(id -u) == 0 ]] && sudo=

say() { printf 'setup: %s\n' "$*" >&2; }
show() { printf '    %s\n' "$@" >&2; }
fail() { say "$@"; exit 1; }
usage() { say "usage: $0 libraries [${groups// /|}]... | toolkit BINARY [FOLDER] | python [FILE]"; exit 2; }
has() { command -v "$1" >/dev/null; }
as_root() { $sudo env DEBIAN_FRONTEND=noninteractive "$@"; }

# One unreachable source fails the update and leaves the others usable, so its status decides nothing.
apt_ready() { has apt-get && { [[ -z $sudo ]] || has sudo; } && { as_root apt-get update -qq || true; }; }
show_apt() { show "${sudo:+sudo }apt-get update && ${sudo:+sudo }${apt_install[*]} $*"; }

install_packages() {
    apt_ready && as_root "${apt_install[@]}" "$@" && return
    say "could not install with apt. On Debian or Ubuntu, run:"
    show_apt "$@"
    return 1
}

# shellcheck disable=SC2086 # as in make, these variables hold several words
builds() { printf '#include <%s>\nint main(void) { return 0; }\n' "$1" | ${CC:-cc} ${CPPFLAGS-} -x c - ${LDFLAGS-} "${@:2}" -o /dev/null; }

has_libfuzzer() { CC=clang builds stdio.h -fsanitize=address,undefined,fuzzer-no-link; }

# need PACKAGES PURPOSE PROBE...: asks what works rather than dpkg, so that any distribution can pass.
need() { "${@:3}" &>/dev/null || { read -ra names <<<"$1" && packages+=("${names[@]}") reasons+=("$1: $2"); }; }

find_missing() {
    packages=() reasons=()
    need "gcc libc6-dev" "compiles the lab" builds stdio.h
    need libncurses-dev "draws the screen" builds curses.h -lncursesw -ltinfo
    need libyaml-dev "reads YAML" builds yaml.h -lyaml
    need libjansson-dev "reads and writes JSON" builds jansson.h -ljansson
    need libmd4c-dev "reads Markdown" builds md4c.h -lmd4c
    need libutf8proc-dev "compares text without case and accents" builds utf8proc.h -lutf8proc
    need libarchive-dev "reads the archives that students hand in" builds archive.h -larchive
    need gettext "compiles the translations" has msgfmt
    need libseccomp-dev "keeps graded code in its sandbox" builds seccomp.h -lseccomp
    need libdw-dev "reads the debug information of programs" builds elfutils/libdw.h -ldw
    need libelf-dev "reads object files" builds gelf.h -lelf
    need libxxhash-dev "names what is in the caches" builds xxhash.h
    need libopenblas0 "computes cuBLAS's calls on the simulator" builds stdio.h -l:libopenblas.so.0
    if [[ " $* " == *" tests "* ]]; then
        # cmocka.h of some versions compiles only after these.
        need libcmocka-dev "runs the unit tests" builds cmocka.h -include stdarg.h -include stddef.h -include stdint.h -include setjmp.h -lcmocka
        need tmux "is the terminal of the screen tests" has tmux
        need python3-jsonschema "checks the lessons against their schema" has jsonschema
        need zip "packs the submissions of the gradebook's tests" has zip
        need git "clones the project in the test of installing" has git
        for shell in zsh fish; do need $shell "tries its completions" has $shell; done
        need groff-base "checks the manual page" has groff
        # Debian's gcc brings its sanitizer runtimes; clang's are a package of their own.
        local runtimes=gcc
        [[ $(${CC:-cc} --version 2>&1) =~ clang\ version\ ([0-9]+) ]] && runtimes=libclang-rt-${BASH_REMATCH[1]}-dev
        [[ $runtimes == gcc && ${packages[0]-} == gcc ]] || need "$runtimes" "has the sanitizer runtimes" builds stdio.h -fsanitize=address,undefined
    fi
    if [[ " $* " == *" deb "* ]] || { [[ " $* " == *" tests "* ]] && has dpkg; }; then
        need dpkg-dev "makes the Debian package" has dpkg-shlibdeps
    fi
    if [[ " $* " == *" remote "* ]]; then
        local PATH=$PATH:/usr/sbin:/sbin
        need openssh-server "is the server of the remote tests" has sshd
        need openssh-client "logs in to it" has ssh
        need slurm-wlm "is their cluster" has slurmctld
        need munge "vouches for its jobs" has munged
        need openssl "hashes a password for them" has openssl
        need iproute2 "sets up their loopback" has ip
        need procps "finds their processes" has pgrep
    fi
    if [[ " $* " == *" fuzz "* ]]; then
        need "clang libclang-rt-dev" "have libFuzzer" has_libfuzzer
    fi
    if [[ " $* " == *" bench "* || " $* " == *" linters "* ]]; then
        need ocl-icd-opencl-dev "builds the benchmark's OpenCL program" builds CL/cl.h -DCL_TARGET_OPENCL_VERSION=120 -lOpenCL
    fi
    if [[ " $* " == *" bench "* ]]; then
        need pocl-opencl-icd "is the simulator's peer without checks" compgen -G '/etc/OpenCL/vendors/pocl*'
        need oclgrind "is its peer with checks" has oclgrind
        need time "measures its memory" type -P time
    fi
    if [[ " $* " == *" linters "* ]]; then
        for linter in clang-format clang-tidy shellcheck; do need $linter "is run by make lint" has $linter; done
    fi
    ((${#packages[@]}))
}

setup_libraries() {
    for group; do [[ " $groups " == *" $group "* ]] || usage; done
    find_missing "$@" || return 0
    say "installing what is missing:"
    show "${reasons[@]}"
    install_packages "${packages[@]}" || exit 1
    ! find_missing "$@" || fail "installed, but still not usable: ${packages[*]}. Check CC, CPPFLAGS, LDFLAGS and PATH"
}

# CUDA 13 needs a driver of series 580 or later, and compiles for nothing below compute capability 7.5.
cuda_version() {
    local version=13.0 value
    for value in $(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null); do
        [[ $value =~ ^([0-9]+)\.[0-9.]+$ ]] && ((BASH_REMATCH[1] < 580)) && version=12.9
    done
    for value in $(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null); do
        [[ $value =~ ^[0-9]+\.[0-9]$ ]] && ((${value/./} < 75)) && version=12.9
    done
    echo $version
}

# nvcc asks the first gcc on PATH for its version and then compiles with the one beside it, so they must be the same.
wrap_nvcc() {
    cat >"$toolkit/bin/nvcc" <<'END' && chmod +x "$toolkit/bin/nvcc"
#!/bin/sh
bin=$(dirname "$(readlink -f "$0")")/../env/bin
PATH=$bin:$PATH exec "$bin/nvcc" "$@"
END
}

nvcc_works() {
    printf '#include <cub/block/block_reduce.cuh>\n__global__ void probe() {}\n' >"$toolkit/probe.cu" &&
        "$toolkit/bin/nvcc" -cubin -arch=sm_75 -std=c++17 -o "$toolkit/probe.cubin" "$toolkit/probe.cu" && rm -f "$toolkit"/probe.*
}

# A conda environment cannot be moved, so it is made one level below where the lab looks and linked into place once it
# has compiled a kernel. Whatever stops this earlier, the lab finds no half toolkit.
conda_toolkit() {
    local conda=$1 version options=(-y -p "$toolkit/env" --override-channels -c conda-forge)
    version=$(cuda_version)
    say "installing NVIDIA's CUDA $version packages from conda-forge into $toolkit with ${conda##*/} (a download of about 220 MB)"
    rm -rf "$toolkit" && mkdir -p "$toolkit/bin" && wrap_nvcc &&
        "$conda" create "${options[@]}" "cuda-version=$version" cuda-nvcc-impl cuda-nvrtc-dev cuda-cupti || return
    if ! nvcc_works &>/dev/null; then
        # The system's may be absent or too new. cuda-nvcc pins a GCC that fits, with its own libc headers; gxx names it gcc.
        say "this machine has no C++ compiler that nvcc accepts: adding conda-forge's (about 180 MB)"
        "$conda" install "${options[@]}" "cuda-version=$version" cuda-nvcc gxx && nvcc_works || return
    fi
    # Only some whole programs and pictures need these, so one that cannot be had stops nothing.
    local extra extras=(cuda-cupti-dev cuda-profiler-api libcurand-dev cuda-nvdisasm)
    nvidia-smi &>/dev/null && extras+=(cuda-sanitizer-api)
    for extra in "${extras[@]}"; do
        "$conda" install "${options[@]}" "cuda-version=$version" "$extra" &>/dev/null || say "going on without $extra"
    done
    ln -s env/targets env/lib "$toolkit"
}

has_pip() { python3 -m pip --version &>/dev/null; }

# NVIDIA's wheels hold nvcc from CUDA 13 on. They are plain folders, linked into place last as a conda environment is.
wheel_toolkit() {
    local needed=() pip=(python3 -m pip install --no-compile --only-binary :all: --target "$toolkit/wheels" --no-user) root=wheels/nvidia/cu13
    has_pip || needed+=(python3-pip)
    has g++ || needed+=(g++)
    ((${#needed[@]} == 0)) || { say "installing ${needed[*]}, to fetch and to run nvcc" && install_packages "${needed[@]}"; } || return
    say "installing NVIDIA's CUDA 13.0 wheels into $toolkit with pip (a download of about 300 MB)"
    rm -rf "$toolkit" && mkdir -p "$toolkit" &&
        "${pip[@]}" 'cuda-toolkit[nvcc,nvvm,crt,nvrtc,cudart,cccl,cupti,curand,profiler,sanitizer]==13.0.*' 'nvidia-cuda-nvdisasm==13.*' &&
        ln -s lib "$toolkit/$root/lib64" && ln -s $root/{bin,include,nvvm} "$toolkit" && nvcc_works && ln -s $root/lib{64,} "$toolkit"
}

# attempt NAME COMMAND...: leaves a whole toolkit or none.
attempt() {
    # conda and pip answer Ctrl-C with an ordinary failure, which would otherwise go on to the next source.
    trap 'rm -rf "$toolkit"; exit 130' INT TERM HUP
    "${@:2}" || { rm -rf "$toolkit"; say "no toolkit from $1: trying the next source"; }
    trap - INT TERM HUP
    [[ -L $toolkit/lib ]]
}

# The lab needs CUDA 12, and Debian 12 and Ubuntu 22.04 have 11.
apt_candidate() { [[ $(LC_ALL=C apt-cache policy nvidia-cuda-toolkit 2>/dev/null) =~ Candidate:\ ([0-9]+) ]] && echo "${BASH_REMATCH[1]}"; }

show_component() {
    local root=${sudo:+sudo } sources=/etc/apt/sources.list.d/debian.sources
    if [[ $(cat /etc/os-release 2>/dev/null) == *ubuntu* ]]; then
        show "${root}apt-get update && $root${apt_install[*]} software-properties-common && ${root}add-apt-repository -y multiverse"
    elif [[ -f $sources ]]; then
        show "${root}sed -i '/^Components:/s/\$/ contrib non-free/' $sources"
    else
        show "${root}sed -i '/^deb .* main/s/\$/ contrib non-free/' /etc/apt/sources.list"
    fi
}

apt_toolkit() {
    apt_ready && [[ $(apt_candidate) -ge 12 ]] || return
    say "installing the distribution's nvidia-cuda-toolkit with apt (several GB)"
    as_root "${apt_install[@]}" nvidia-cuda-toolkit g++
}

show_toolkit_sources() {
    local candidate
    candidate=$(apt_candidate)
    say "could not install a CUDA Toolkit. On any Linux and without root, put micromamba, mamba or conda on PATH and try again"
    [[ ${candidate:-12} -ge 12 ]] || return 0
    say "or, on Debian 13 (component non-free) or Ubuntu 24.04 (multiverse) and later, run:"
    has apt-get && [[ -z $candidate ]] && show_component
    show_apt nvidia-cuda-toolkit g++
}

install_toolkit() {
    say "no CUDA Toolkit that the lab can use was found, and kernels need its compiler even on the simulator"
    # In a shell these are often functions, which a script does not inherit; the variables name the programs behind them.
    for conda in micromamba "${MAMBA_EXE-}" mamba conda "${CONDA_EXE-}"; do
        has "$conda" || continue
        attempt "${conda##*/}" conda_toolkit "$conda" && return
        break
    done
    if [[ $(cuda_version) == 13.0 ]]; then
        attempt pip wheel_toolkit || apt_toolkit
    else
        apt_toolkit || { attempt pip wheel_toolkit && say "this GPU or its driver needs CUDA 12, which conda would bring: the lab will use the simulator"; }
    fi || { show_toolkit_sources; false; }
}

setup_toolkit() {
    local doctor=(env LC_ALL=C "$1" doctor --backend sim --remote none) report status
    toolkit=${2-$toolkit}
    report=$("${doctor[@]}" 2>&1)
    status=$?
    if ((status == 0)); then
        [[ -z ${2-} ]] || say "nothing to install: $(sed -n 's/^+ toolkit *//p' <<<"$report") is ready"
    elif ((status != 3)); then
        fail "${doctor[*]:2} failed with status $status, so nothing is installed."$'\n'"$report"
    elif ! grep -Eq '^x (toolkit|nvcc|compiler)' <<<"$report"; then
        say "there is nothing to install, but:"$'\n'"$(grep -A1 '^x ' <<<"$report")"
    elif grep -q '^x compiler' <<<"$report"; then
        # Only what nvcc builds needs a host compiler, so the lab opens either way.
        has g++ || { say "installing g++, which nvcc needs"; install_packages g++; }
        report=$("${doctor[@]}" 2>&1) || say "lessons that need nvcc will not run:"$'\n'"$(grep -A1 '^x ' <<<"$report")"
    elif [[ -n ${CUDALAB_TOOLKIT-} ]]; then
        fail "CUDALAB_TOOLKIT is set to $CUDALAB_TOOLKIT, so nothing is installed. Correct it or unset it."$'\n'"$report"
    else
        # A whole toolkit that the lab passes over would be passed over after a second download too.
        [[ -L $toolkit/lib ]] || install_toolkit || exit 1
        report=$("${doctor[@]}" 2>&1) ||
            fail "a toolkit is installed, but the lab cannot use it. Unset CUDA_HOME and CUDA_PATH if they name another, or remove $toolkit."$'\n'"$report"
        say "the CUDA Toolkit is ready"
    fi
}

# A copy of the list tells that all of it is installed.
setup_python() {
    local environment=${toolkit%/*}/.venv list=${1-${toolkit%/*}/tests/requirements.txt}
    cmp -s "$list" "$environment/${list##*/}" && "$environment/bin/python" -c '' && return
    python3 -c 'import ensurepip' &>/dev/null || { say "installing python3-venv" && install_packages python3-venv; } || exit 1
    say "installing the packages of ${list##*/} into $environment with pip"
    python3 -m venv "$environment" && "$environment/bin/python" -m pip install --quiet --disable-pip-version-check \
        --no-compile --only-binary :all: --requirement "$list" && cp "$list" "$environment" && return
    fail "could not install them. They need Python 3.10 or later"
}

case ${1-}:$# in
python:[12]) setup_python "${@:2}" ;;
libraries:*) setup_libraries "${@:2}" ;;
toolkit:[23]) setup_toolkit "${@:2}" ;;
*) usage ;;
esac
