#!/usr/bin/env bash
# Installs from the tarball, a git clone and the Debian package, and uses each with its sources gone. All is done as a
# user who is not root, in a temporary folder. Usage: tests/install.sh BUILD
# shellcheck disable=SC2016 # the user's shell expands the commands
set -u
cd "$(dirname "$0")/.." || exit

top=$(mktemp -d) || exit 1
trap 'chmod -R u+w "$top"; rm -rf "$top"' EXIT
passed=0 failed=0
toolkit=$("$1/cudalab" doctor --backend sim --remote none | sed -n 's/.*toolkit  *CUDA [0-9.]* in //p')
make -s dist BUILD="$top" >/dev/null || exit 1
cp tests/fixtures/programs/matmul.{cu,txt} "$top"
cd "$top" || exit

become=()
if [[ $(id -u) == 0 ]]; then
    become=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    chown -R 65534:65534 .
    "${become[@]}" test -x "$toolkit/bin/nvcc" || { cp -a "$toolkit/." toolkit && toolkit=$top/toolkit; }
fi

# The build is the quickest there is, and is made once.
user() {
    "${become[@]}" env -i HOME="$top" TMPDIR="$top" PATH="$PATH" LANG=C.UTF-8 CUDA_HOME="$toolkit" CFLAGS=-O0 \
        NVCC_PREPEND_FLAGS="${NVCC_PREPEND_FLAGS-}" bash -exo pipefail -c "$1"
}

# works COMMAND: a kernel lesson, a program lesson, an exercise and exec.
works() {
    user "lab() { $1"' --backend sim "$@"; }
        rm -rf .cache .local/state
        lab run italian/01 --set n=999 --variant tuned | grep "✓ correct"
        lab run turkish/01 --variant launch | grep "✓ correct"
        lab check slovenian/01 --file solution.cu
        lab exec matmul.cu --no-analysis | diff - matmul.txt'
}

tarball_builds() {
    user 'mkdir "my sources"; tar -xzf cudalab-*.tar.gz -C "my sources" --strip-components=1; cd "my sources"
        cp kernels/slovenian/*hello*solution.cu ../solution.cu
        umask 077; make -s install PREFIX="$HOME/my tools"
        make -s dist; cmp build/cudalab-*.tar.gz ../cudalab-*.tar.gz'
}

staging_stays_in_destdir() {
    user 'cd "my sources"; make -s install DESTDIR="$HOME/stage" PREFIX="$HOME/real"
        test ! -e ../real; "$HOME/stage$HOME/real/bin/cudalab" show italian/01 >/dev/null
        make -s uninstall DESTDIR="$HOME/stage" PREFIX="$HOME/real"; test -z "$(find ../stage ! -type d)"'
}

bad_prefixes_are_refused() {
    user 'cd "my sources"; mkdir -m 555 ../locked
        { ! make -s install PREFIX="$HOME/locked"; } 2>&1 | grep "may not write"
        { ! make -s install PREFIX=relative; } 2>&1 | grep absolute'
}

clone_builds() {
    user 'cd "my sources"; git init -q; git add -A; git -c user.name=test -c user.email=test@localhost commit -qm All
        cd; git clone -q "file://$HOME/my sources" clone; cp -R "my sources/build" clone; cd clone
        find build -exec touch -r build/cudalab {} +; make -s install "PREFIX=~/.local"; test -z "$(git status --short)"'
}

package_builds() {
    user 'cd clone; make -s deb; dpkg-deb --field build/*.deb Depends >../depends; dpkg-deb --extract build/*.deb ../package
        dpkg-deb --field build/*.deb Recommends | grep libopenblas0
        grep "libc6.*libdw.*libelf.*libjansson.*libmd4c.*libncursesw.*libseccomp.*libyaml" ../depends; ! grep -i "cuda\|nvidia" ../depends'
}

uninstall_leaves_the_learners_files() {
    user 'cd clone; EDITOR=true ../.local/bin/cudalab edit italian/01; touch ../.local/lib/cudalab/lessons/stale.yaml
        make -s install "PREFIX=~/.local"; test ! -e ../.local/lib/cudalab/lessons/stale.yaml
        make -s uninstall "PREFIX=~/.local"
        test "$(find ../.local/{bin,lib,share} ! -type d)" = ../.local/share/cudalab/work/italian/01-vector-sum.cu
        make -s install "PREFIX=~/.local"'
}

sources_go() { user 'rm -rf "my sources" clone; chmod -R a-w "my tools"; test -z "$(find "my tools"/* ! -perm -o=r)"'; }
tarball_works_read_only_through_a_link() { user 'ln -s "my tools/bin/cudalab" link' && works ./link; }
clone_works() { works .local/bin/cudalab; }
package_works() { works package/usr/bin/cudalab; }
new_packs_can_be_edited() { user './link new pack; test -z "$(find pack ! -writable)"; ./link --lessons pack list'; }
setup_finds_its_script() { user './link setup 2>&1 | grep "nothing to install"'; }

manual_has_every_command_and_option() {
    user 'groff -man -ww -Tascii -P-cbou -rLL=300n .local/share/man/man1/cudalab.1 >page 2>warnings; test ! -s warnings
        for word in $(./link --complete "" | cut -f1); do grep -E "^ +cudalab $word( |$)" page; done
        for word in $(./link --complete - | cut -f1); do grep -E "^ +$word( |$)" page; done'
}

for test in tarball_builds staging_stays_in_destdir bad_prefixes_are_refused clone_builds package_builds \
    uninstall_leaves_the_learners_files sources_go tarball_works_read_only_through_a_link clone_works package_works \
    new_packs_can_be_edited setup_finds_its_script manual_has_every_command_and_option; do
    if [[ $test == package_* ]] && ! command -v dpkg >/dev/null; then
        echo "skipped: $test needs dpkg"
    elif log=$($test 2>&1); then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAILED: %s\n%s\n' $test "$log"
    fi
done
echo "$passed passed, $failed failed"
((failed == 0))
