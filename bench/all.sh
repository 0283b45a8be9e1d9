#!/usr/bin/env bash
# Every section of docs/performance.md, or those named. Usage: bench/all.sh [loop|simulator|sampling|grading|numba|libraries]...
set -uo pipefail
cd "$(dirname "$0")/.." || exit

sections=(loop simulator sampling grading numba libraries) status=0
for section in "$@"; do
    if [[ " ${sections[*]} " != *" $section "* ]]; then
        echo "bench/all.sh: there is no section \"$section\". There are: ${sections[*]}" >&2
        exit 2
    fi
done
(($#)) && sections=("$@")

echo "$(sed -n 's/^model name[^:]*: //p' /proc/cpuinfo | head -n 1), $(nproc) cores"
for section in "${sections[@]}"; do
    echo
    "bench/$section.sh" || status=1
done
exit $status
