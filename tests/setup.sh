#!/usr/bin/env bash
# Tests the decisions of scripts/setup.sh. It sees only stand-in programs, so nothing is installed.
# shellcheck disable=SC2016 # the stand-ins expand their own variables
set -u

script=$(cd "$(dirname "$0")/.." && pwd)/scripts/setup.sh
top=$(mktemp -d) || exit 1
trap 'rm -rf "$top"' EXIT
passed=0 failed=0

program() { printf '#!%s\necho "${0##*/} $*" >>"$HOME/calls"\n%s\n' "$BASH" "${2-}" >"bin/$1" && chmod +x "bin/$1"; }
lacks() { printf '%s\n' "$@" >lacking; }
user() { program id 'echo 1000'; }
# Makes an environment whose nvcc fails while g++ is lacking, then runs $2.
conda() {
    program "$1" 'mkdir -p "$4"/{bin,lib,targets}; echo "#!$BASH
! grep -qxF g++ lacking" >"$4/bin/nvcc"; chmod +x "$4/bin/nvcc"; [[ $* != *gxx* ]] || : >lacking;'"${2-}"
}
# Unpacks a toolkit where --target says, then runs $1.
pip() {
    program python3 '[[ $3 == install ]] || { ! grep -qx pip lacking; exit; }; root=$8/nvidia/cu13; mkdir -p "$root"/{bin,lib}
echo "#!$BASH" >"$root/bin/nvcc"; chmod +x "$root/bin/nvcc";'"${1-}"
}
candidate() { program apt-cache "echo '  Candidate: $1'"; }
card() { program nvidia-smi "[[ \$1 == *driver_version ]] && echo $1 || printf '%s\n' ${*:2}"; }

# A root user's machine with apt, on which only what the file `lacking` names does not work.
machine() {
    mkdir bin scripts && cp "$script" scripts && touch calls lacking
    for name in bash cat chmod dirname env grep ln mkdir readlink rm; do ln -s "$(command -v $name)" bin; done
    for name in g++ tmux jsonschema git zsh fish groff msgfmt zip clang-format clang-tidy shellcheck; do program $name; done
    program id 'echo 0'
    program cc '[[ $1 == --version ]] || ! grep -qFf lacking <<<"$(cat) $*"'
    program apt-get '[[ $1 == update ]] || { [[ $DEBIAN_FRONTEND == noninteractive ]] && : >lacking; }'
    candidate 12.4.1-2
    program lab '[[ -e .toolkit/lib ]] || ! grep -qx toolkit lacking || { echo "x toolkit   none is found"; exit 3; }'
}

# setup STATUS ARGUMENTS...
variables=()
setup() {
    env -i PATH="$PWD/bin" HOME="$PWD" "${variables[@]}" scripts/setup.sh "${@:2}" </dev/null >output 2>&1
    (($? == $1))
}
said() { grep -q -- "$1" output; }
ran() { grep -q -- "^$1" calls; }

test_nothing_missing() { setup 0 libraries tests linters && [[ ! -s output ]] && setup 0 toolkit lab && [[ ! -s output ]] && ! ran apt; }
test_bad_arguments() { setup 2 && setup 2 toolkit && setup 2 libraries typo; }
test_library_as_root() { lacks yaml.h && setup 0 libraries && said libyaml-dev && ran 'apt-get update' && ran 'apt-get install.*recommends libyaml-dev$'; }
test_library_with_sudo() { user && program sudo '"$@"' && lacks md4c.h && setup 0 libraries && ran 'sudo .*install.* libmd4c-dev$'; }
test_library_without_sudo() { user && lacks md4c.h && setup 1 libraries && said 'sudo apt-get install.* libmd4c-dev$' && ! ran apt; }
test_library_for_the_sandbox() { lacks seccomp.h && setup 0 libraries && ran 'apt-get install.* libseccomp-dev$'; }
test_libraries_for_programs() { lacks gelf.h xxhash.h && setup 0 libraries && ran 'apt-get install.* libelf-dev libxxhash-dev$'; }
test_library_for_cublas() { lacks libopenblas.so.0 && setup 0 libraries && ran 'apt-get install.* libopenblas0$'; }
test_library_apt_fails() { program apt-get false && lacks yaml.h && setup 1 libraries && said 'apt-get install.* libyaml-dev$'; }
test_library_still_missing() { program apt-get && lacks yaml.h && setup 1 libraries && said 'still not usable: libyaml-dev'; }
test_groups_only_when_asked() { lacks cmocka.h && setup 0 libraries && ! ran apt && setup 0 libraries tests && ran 'apt-get install.* libcmocka-dev$'; }
test_conda() { lacks toolkit && conda micromamba && setup 0 toolkit lab && ran 'micromamba create.*-c conda-forge cuda-version=13.0' && ran 'micromamba install.*cuda-cupti-dev' && ! ran '.*gxx' && ! ran apt; }
test_conda_by_variable() { lacks toolkit && conda hidden && variables=(CONDA_EXE="$PWD/bin/hidden") && setup 0 toolkit lab && ran 'hidden create'; }
test_conda_adds_compiler() { lacks toolkit g++ && conda mamba && setup 0 toolkit lab && ran 'mamba install.* gxx' && ! ran apt; }
test_conda_new_card() { lacks toolkit && conda conda && card 580.65.06 7.5 12.0 && setup 0 toolkit lab && ran 'conda.*=13.0'; }
test_conda_old_card() { lacks toolkit && conda conda && card 580.65.06 8.6 7.0 && setup 0 toolkit lab && ran 'conda.*=12.9'; }
test_conda_old_driver() { lacks toolkit && conda conda && card 550.54.15 9.0 && setup 0 toolkit lab && ran 'conda.*=12.9'; }
test_conda_fails() { lacks toolkit && conda conda false && setup 0 toolkit lab && [[ ! -e .toolkit ]] && ran 'apt-get install.* nvidia-cuda-toolkit'; }
test_conda_interrupted() { lacks toolkit && conda conda 'kill $PPID' && setup 130 toolkit lab && [[ ! -e .toolkit ]] && ! ran apt; }
test_conda_killed() { lacks toolkit && conda conda 'kill -9 $PPID' && setup 137 toolkit lab && [[ ! -e .toolkit/lib ]] && conda conda && setup 0 toolkit lab; }
test_no_second_download() { program lab 'echo "x toolkit   none is found"; exit 3' && conda conda && setup 1 toolkit lab && : >calls && setup 1 toolkit lab && said CUDA_HOME && ! ran conda; }
test_apt() { lacks toolkit && setup 0 toolkit lab && ran 'apt-get install.*--no-install-recommends nvidia-cuda-toolkit'; }
test_apt_without_candidate() {
    lacks toolkit && candidate '(none)' && setup 1 toolkit lab &&
        said 'sed .*non-free\|add-apt-repository' && said micromamba && ! ran 'apt-get install.*nvidia'
}
test_neither() { lacks toolkit && rm bin/apt-* && setup 1 toolkit lab && said 'apt-get install.* nvidia-cuda-toolkit' && said micromamba; }
test_found_without_compiler() { rm bin/g++ && program lab 'echo "x compiler  none"; exit 3' && setup 0 toolkit lab && ran 'apt-get install.* g++$'; }
test_refused_compiler() { program lab 'echo "x compiler  too new"; exit 3' && conda conda && setup 0 toolkit lab && said 'too new' && ! ran conda; }
test_wheels() { lacks toolkit && pip && setup 0 toolkit lab && [[ -x .toolkit/bin/nvcc && -d .toolkit/lib64 ]] && ! ran apt; }
test_wheels_need_pip_and_compiler() { lacks toolkit pip && rm bin/g++ && pip && setup 0 toolkit lab && ran 'apt-get install.* python3-pip g++$' && [[ -d .toolkit/lib ]]; }
test_wheels_after_conda() { lacks toolkit && conda conda false && pip && setup 0 toolkit lab && [[ -d .toolkit/wheels && ! -e .toolkit/env ]]; }
test_wheels_fail() { lacks toolkit && pip false && setup 0 toolkit lab && [[ ! -e .toolkit ]] && ran 'apt-get install.* nvidia-cuda-toolkit'; }
test_wheels_interrupted() { lacks toolkit && pip 'kill $PPID' && setup 130 toolkit lab && [[ ! -e .toolkit ]] && ! ran apt; }
test_old_card_prefers_apt() { lacks toolkit && pip && card 580.65.06 6.1 && setup 0 toolkit lab && ran 'apt-get install.* nvidia' && [[ ! -e .toolkit ]]; }
test_old_card_gets_the_simulator() { lacks toolkit && pip && card 580.65.06 6.1 && candidate 11.8.89 && setup 0 toolkit lab && said 'use the simulator'; }
test_apt_too_old() { lacks toolkit && pip false && candidate 11.8.89 && setup 1 toolkit lab && said micromamba && ! said nvidia-cuda-toolkit; }
test_folder() { program lab '[[ -e data/lib ]] || { echo "x toolkit   none is found"; exit 3; }' && pip && setup 0 toolkit lab "$PWD/data" && [[ ! -e .toolkit ]]; }
test_override() { lacks toolkit && conda conda && variables=(CUDALAB_TOOLKIT=/none) && setup 1 toolkit lab && said CUDALAB_TOOLKIT && ! ran conda && ! ran apt; }
test_broken_lab() { program lab 'exit 1' && setup 1 toolkit lab && said 'status 1' && ! ran apt; }

for test in $(compgen -A function test_); do
    if (mkdir "$top/$test with space" && cd "$_" && machine && $test) 2>"$top/errors"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED: $test"
        cat "$top/errors" "$top/$test with space"/{output,calls}
    fi
done
echo "$passed passed, $failed failed"
((failed == 0))
