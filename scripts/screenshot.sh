#!/usr/bin/env bash
# Makes the screenshots in docs/ from the real lab, in xterm on a virtual display. They show the simulator, so any machine
# gives the same. Needs tmux, xterm, xvfb, xauth, imagemagick and fonts-dejavu-core.
# Usage: scripts/screenshot.sh [BUILD]
set -euo pipefail
if [[ -z ${CUDALAB_OWN_DISPLAY:-} ]]; then
    CUDALAB_OWN_DISPLAY=1 exec xvfb-run --auto-servernum --server-args='-screen 0 1920x1200x24' "$0" "$@"
fi
root=$(realpath "$(dirname "$0")/..")
lab=$(realpath "${1:-$root/build}/cudalab")
home=$(mktemp -d)
export LC_ALL=C.UTF-8 XDG_STATE_HOME=$home XDG_DATA_HOME=$home
unset NO_COLOR TMUX

in_tmux() { tmux -u -2 -f /dev/null -S "$socket" "$@"; }
trap 'in_tmux kill-server 2>/dev/null || true; rm -rf "$home"' EXIT

# await WORDS: until the screen has them, and no work is under way.
await() {
    local screen
    for _ in {1..600}; do
        screen=$(in_tmux capture-pane -p)
        [[ $screen != *"$1"* || $screen =~ Esc\ stop|Drawing|waiting|running ]] || return 0
        sleep 0.1
    done
    printf '"%s" never came:\n%s\n' "$1" "$screen" >&2
    return 1
}

# shoot NAME COLUMNS ROWS BACKGROUND KEYS WORDS ARGUMENT...: presses the keys, and waits for the words.
shoot() {
    local name=$1 columns=$2 rows=$3 background=$4 words=$6 keys terminal
    read -ra keys <<<"$5"
    socket=$home/$name.socket
    in_tmux new-session -d -x "$columns" -y "$rows" env TERM=screen-256color "$lab" --backend sim "${@:7}"
    in_tmux set status off
    xterm -fa 'DejaVu Sans Mono:pixelsize=15' -bg "$background" -fg gray90 -b 10 -bw 0 -geometry "${columns}x$rows+0+0" \
        -e sh -c "echo \$WINDOWID >'$home/$name.window'; exec tmux -u -2 -S '$socket' attach" &
    terminal=$!
    await "simulated"
    in_tmux send-keys "${keys[@]}"
    await "$words"
    until [[ $(in_tmux list-clients) ]]; do
        kill -0 "$terminal"
        sleep 0.1
    done
    sleep 1 # xterm does not say when it has painted
    import -window "$(<"$home/$name.window")" -strip "$root/docs/$name.png"
    in_tmux kill-server
    wait "$terminal" || true
    rm -rf "$home/cudalab"
}

shoot lab 140 36 '#16181d' 'Tab' 'wavefronts' --theme dark italian/04
shoot present 90 31 white 'a a' 'tuned  ✓' --present italian/04
