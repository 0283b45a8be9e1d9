#!/usr/bin/env bash
# The simulator beside PoCL and Oclgrind on the five kernels of bench/speed, and its growth with the data.
# Usage: bench/simulator.sh [pocl] [oclgrind] [repeats] [growth]
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=bench/compare.sh
source bench/compare.sh

cudalab=${BUILD:-build}/cudalab rounds=5

simulated() { "$cudalab" exec bench/speed/five.cu --backend sim "$@" 2>"$work/log" || { cat "$work/log" >&2 && false; }; }
opencl() { "$@" "$work/five_cl" bench/speed/five.cl 2>"$work/log" || { cat "$work/log" >&2 && false; }; }

# The two sides take turns, so that a busy spell of the machine falls on both.
beside_pocl() {
    echo "With --no-analysis, on $(nproc) cores"
    for _ in $(seq $rounds); do
        simulated --no-analysis >&3
        opencl
    done 3>"$work/ours" >"$work/peer"
    compare PoCL "at most 1.2x the time, and 2.5x for each kernel"
}

beside_oclgrind() {
    echo "With all analysis, beside oclgrind --data-races, on $(nproc) cores"
    for _ in $(seq $rounds); do CUDALAB_ANALYSE_REPEATS=1 simulated; done >"$work/ours"
    opencl oclgrind --data-races >"$work/peer"
    compare Oclgrind "at least 600x faster"
}

repeats() {
    echo "300 repeats of each launch with all analysis, beside --no-analysis, on $(nproc) cores"
    for _ in 1 2; do
        simulated -DREPEATS=300 >&3
        simulated -DREPEATS=300 --no-analysis
    done 3>"$work/ours" >"$work/peer"
    compare "no analysis" "at most 1.3x the time"
}

# cost LESSON VARIANT SETTING: the least seconds and KiB of three runs, the worker's included.
cost() {
    for _ in 1 2 3; do
        env time -f '%e %M' -o "$work/time" "$cudalab" run "$1" --variant "$2" --set "$3" --full --backend sim --remote none >/dev/null
        cat "$work/time"
    done | sort -n | sed -n 1p
}

growth() {
    echo "Ten times the data, up to the course's full size, with all analysis: a whole cudalab run"
    printf '%-22s %-14s %8s %6s %8s %6s %11s\n' lesson size seconds times MiB times 'of the data'
    while read -r lesson variant tenth whole data; do
        echo "$lesson $variant $whole $(cost "$lesson" "$variant" "$tenth") $(cost "$lesson" "$variant" "$whole")" |
            awk -v data="$data" '{ printf "%-22s %-14s %8.2f %6.1f %8.0f %6.1f %11.2f\n", $1 " " $2, $3, $6, $6 / $4,
                $7 / 1024, $7 / $5, $7 / 1024 / data }'
    done <<'END'
italian/01 your-block n=6710886 n=2^26 768
italian/04 padded n=2590 n=8192 512
slovak/01 shared-atomics n=1677722 n=2^24 64
slovak/02 tree n=3355443 n=2^25 128
slovak/03 warp-per-row rows=410 rows=4096 128
END
    printf 'target: at most 12 times, and memory at most 3 times the device data\n\n'
}

(($#)) || set -- pocl oclgrind repeats growth
for part; do
    [[ $part == growth || $part == repeats || -x $work/five_cl ]] || cc -O2 bench/speed/five_cl.c -o "$work/five_cl" -lOpenCL
    case $part in
    pocl) beside_pocl ;;
    oclgrind) beside_oclgrind ;;
    repeats) repeats ;;
    growth) growth ;;
    *) echo "Usage: $0 [pocl] [oclgrind] [repeats] [growth]" >&2 && exit 2 ;;
    esac
done
