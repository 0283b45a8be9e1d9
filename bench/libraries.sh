#!/usr/bin/env bash
# The lessons' tuned variants beside NVIDIA's libraries, on this machine's GPU. The lab itself runs, checks and times
# each variant, and a program does the same for its peer, at the sizes that the lab reports. The ratio is the peer's
# time over ours. A wrong result fails the script; a missed target is only marked.
#
# usage: bench/libraries.sh [GROUP...]
#
# A group is bench/libraries/GROUP.rows, with its peers in GROUP.cu, or in an executable GROUP.py that needs PyTorch.
# Either takes a peer's name and its sizes, and prints microseconds. A row has the lesson, the variant, the peer, the
# parameters that are its sizes, the target or -, and any settings. Rows with no target show other rungs or sizes.
set -euo pipefail
cd "$(dirname "$0")/.."
cudalab=${BUILD:-build}/cudalab

groups=("$@")
[ $# -gt 0 ] || mapfile -t groups < <(basename -s .rows bench/libraries/*.rows)
for group in "${groups[@]}"; do
    [ -f "bench/libraries/$group.rows" ] || { echo "There is no bench/libraries/$group.rows." >&2 && exit 2; }
done

field() { sed -n "s/^ *\"$1\": \"\{0,1\}\([^\",]*\).*/\1/p" | sed -n 1p; }

skip() {
    echo "The tuned kernels beside NVIDIA's libraries: skipped. $1"
    exit 0
}

status=0
said=$("$cudalab" run italian/01 --variant tuned --set n=1 --backend gpu --no-analysis --json 2>&1) || status=$?
case $status in
0) device=$(field device <<<"$said") ;;
3) skip "$said" ;;
*) echo "$said" >&2 && exit "$status" ;;
esac

toolkit=$("$cudalab" doctor --backend sim --remote none | sed -n 's/.*toolkit  *CUDA [0-9.]* in //p') || true
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
printf '#include <%s>\n' cublas_v2.h cub/device/device_transform.cuh >"$folder/needs.cu"
"$toolkit/bin/nvcc" -std=c++17 -M "$folder/needs.cu" >/dev/null ||
    skip "It needs nvcc, cuBLAS and a CUB with DeviceTransform, which the toolkit in $toolkit lacks."

# Leaves the group's peers in $folder, as a program of that name.
build() {
    if [ -f "bench/libraries/$1.py" ]; then
        python3 -c 'import torch' 2>/dev/null && ln -s "$PWD/bench/libraries/$1.py" "$folder/$1"
    else
        "$toolkit/bin/nvcc" -std=c++17 -O2 -arch=native -o "$folder/$1" "bench/libraries/$1.cu" -lcublas \
            -Xlinker "-rpath=$toolkit/lib64:$toolkit/lib" || exit
    fi
}

compare() {
    local group=$1 lesson=$2 variant=$3 peer=$4 parameters=$5 target=$6 json theirs sizes=() settings=()
    for setting in "${@:7}"; do
        settings+=(--set "$setting")
    done
    json=$("$cudalab" run "$lesson" --variant "$variant" "${settings[@]}" --backend gpu --no-analysis --json) ||
        { echo "$lesson: $(grep -m1 '"message"' <<<"$json")" >&2 && exit 1; }
    if [ "$(field time_kind <<<"$json")" != measured ]; then
        echo "$lesson $variant: skipped. This GPU cannot run it."
        return
    fi
    for parameter in ${parameters//,/ }; do
        sizes+=("$(field "$parameter" <<<"$json")")
    done
    theirs=$("$folder/$group" "$peer" "${sizes[@]}")
    echo "$lesson $variant $(IFS=, && echo "${sizes[*]}") $(field time_us <<<"$json") $peer $theirs $target" |
        awk '{ printf "%-11s %-12s %-15s %9.1f  %-16s %8.1f %6.2f %7s%s\n", $1, $2, $3, $4, $5, $6, $6 / $4, $7,
               $7 != "-" && $6 / $4 < $7 ? "  missed" : "" }'
}

echo "The tuned kernels beside NVIDIA's libraries, on $device"
printf '%-11s %-12s %-15s %9s  %-16s %8s %6s %7s\n' lesson variant size us peer us ratio target
for group in "${groups[@]}"; do
    build "$group" || { echo "$group: skipped. It needs PyTorch." && continue; }
    while read -ra row; do
        compare "$group" "${row[@]}" </dev/null
    done <"bench/libraries/$group.rows"
done
