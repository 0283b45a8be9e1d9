#!/usr/bin/env bash
# Puts a build under $DESTDIR$PREFIX, or takes it away. Usage: install.sh install BUILD | uninstall
# The program finds the course beside itself, so it all stays in lib/cudalab and may be moved as a whole. Nothing goes
# to share/cudalab: under PREFIX=~/.local, that is where the learner's own files are.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

fail() { echo "cudalab: $*" >&2; exit 1; }

# Only bash expands the tilde in `make PREFIX=~/.local`.
prefix=${PREFIX-/usr/local} staging=${DESTDIR-}
prefix=${prefix/#\~\//$HOME/} staging=${staging/#\~\//$HOME/}
[[ $prefix == /* ]] || fail "PREFIX must be an absolute path, and is \"$prefix\""
top=$staging${prefix%/}
home=$top/lib/cudalab docs=$top/share/doc/cudalab link=$top/bin/cudalab manual=$top/share/man/man1/cudalab.1
declare -A completions=(
    [cudalab.bash]=$top/share/bash-completion/completions/cudalab
    [_cudalab]=$top/share/zsh/site-functions/_cudalab
    [cudalab.fish]=$top/share/fish/vendor_completions.d/cudalab.fish
)
[[ ! -e $home/Makefile ]] || fail "$home holds sources, and not an installed cudalab: choose another PREFIX"

must_be_writable() {
    local folder=$1
    while [[ ! -e $folder ]]; do folder=$(dirname "$folder"); done
    [[ -w $folder ]] || fail "you may not write in $folder. Use sudo, or a prefix of your own: PREFIX=~/.local"
}

# The new copy is whole before it takes the old one's place, and no lesson that has since gone stays behind.
install_home() {
    fresh=$(mktemp -d "$home.XXXXXX")
    trap 'rm -rf "$fresh"' EXIT
    install "$1/cudalab" "$fresh"
    install -m 644 "$1/libcudalab-runtime.so" "$fresh"
    cp -RP "$1/driver" "$fresh"
    install -D -t "$fresh/scripts" scripts/setup.sh
    cp -R lessons kernels assets "$fresh"
    [[ ! -d $1/locale ]] || cp -R "$1/locale" "$fresh"
    # Of the toolkits that `make setup` fetches, only the wheels work in another place.
    if [[ -z $staging && -d .toolkit/wheels ]]; then
        cp -RP .toolkit "$fresh"
    elif [[ -d $home/.toolkit ]]; then
        cp -RPl "$home/.toolkit" "$fresh"
    fi
    chmod -R u+w,go=u-w "$fresh"
    rm -rf "$home" "$docs"
    mv "$fresh" "$home"
}

advise() {
    echo "Installed $link"
    [[ :$PATH: == *":$top/bin:"* ]] || echo "Its folder is not on the PATH. Add it with: export PATH=$(printf %q "$top/bin"):\$PATH"
    "$link" doctor --backend sim --remote none >/dev/null || echo "It cannot run every lesson yet: \`cudalab doctor\` says why, and \`cudalab setup\` installs a toolkit."
}

install_all() {
    [[ $prefix != *[\"\$\`\\]* ]] || fail "nvcc cannot take a path with \", \$, \` or \\ in it: choose another PREFIX"
    for folder in "$top"/{bin,lib,share}; do must_be_writable "$folder"; done
    mkdir -p "$top"/{bin,lib} "${manual%/*}"
    install_home "$1"
    ln -sfrT "$home/cudalab" "$link"
    packaging/manual.sh "$1/cudalab" >"$manual"
    for name in "${!completions[@]}"; do install -D -m 644 "packaging/completions/$name" "${completions[$name]}"; done
    install -D -m 644 -t "$docs" README.md CHANGELOG.md LICENSE
    cp -R docs examples "$docs"
    chmod -R u+w,go=u-w "$docs"
    [[ $staging ]] || advise
}

uninstall_all() {
    [[ -e $home || -L $link ]] || { echo "Nothing is installed in $top/" && return; }
    must_be_writable "$top/lib"
    rm -rf "$home" "$docs"
    rm -f "$link" "$manual" "${completions[@]}"
    echo "Removed cudalab from $top/. Learners' progress and files stay in their homes."
}

case ${1-}:$# in
install:2) install_all "$2" ;;
uninstall:1) uninstall_all ;;
*) fail "usage: $0 install BUILD | uninstall" ;;
esac
