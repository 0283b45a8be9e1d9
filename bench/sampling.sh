#!/usr/bin/env bash
# Sampled launches: how long they take beside a small size in full, and how near they come to a full run's estimate.
# Usage: bench/sampling.sh [times] [estimates]
set -euo pipefail
cd "$(dirname "$0")/.."
cudalab=${BUILD:-build}/cudalab

# run LESSON VARIANT SETTING [OPTION]
run() {
    local pack=()
    [[ $1 == */* ]] || pack=(--lessons bench/sampling)
    "$cudalab" run "${pack[@]}" "$1" --variant "$2" --set "$3" "${@:4}" --backend sim --remote none --json
}

# The least of five runs, the start of the program and of its worker included.
seconds() {
    for _ in 1 2 3 4 5; do
        local start=$EPOCHREALTIME
        run "$@" >/dev/null
        awk "BEGIN { print $EPOCHREALTIME - $start }"
    done | sort -n | sed -n 1p
}

estimate() { run "$@" | grep -o '"time_us": *[0-9.]*' | sed -n '1s/.*: *//p'; }

times() {
    printf '%-26s %-8s %7s   %-8s %7s %6s   %-9s %7s %6s\n' "" small seconds large seconds times tenfold seconds times
    while read -r lesson variant small large tenfold; do
        echo "$lesson $variant $small $(seconds "$lesson" "$variant" "$small" --full) $large" \
            "$(seconds "$lesson" "$variant" "$large") $tenfold $(seconds "$lesson" "$variant" "$tenfold")" |
            awk '{ printf "%-26s %-8s %7.3f   %-8s %7.3f %6.1f   %-9s %7.3f %6.1f\n",
                          $1 " " $2, $3, $4, $5, $6, $6 / $4, $7, $8, $8 / $6 }'
    done <<'END'
italian/04 padded n=1280 n=8192 n=25905
italian/03 your-block n=1024 n=8192 n=25905
matmul tiled n=512 n=4096 n=8825
matmul register-tiled n=512 n=4096 n=8825
END
    echo "targets: at most 3 times, and for ten times the work at most 2 times"
}

estimates() {
    printf '%-36s %12s %12s %8s\n' "estimated microseconds" sampled full off
    while read -r lesson variant size; do
        echo "$lesson $variant $size $(estimate "$lesson" "$variant" "$size")" \
            "$(estimate "$lesson" "$variant" "$size" --full)" |
            awk '{ printf "%-36s %12.1f %12.1f %7.2f%%\n", $1 " " $2 " " $3, $4, $5, 100 * ($4 / $5 - 1) }'
    done <<'END'
italian/01 your-block n=2^26
italian/01 tuned n=100000007
italian/03 your-block n=8192
italian/04 naive n=8192
italian/04 tile n=8191
italian/04 padded n=8192
italian/04 tuned n=10000
slovak/03 warp-per-row rows=20000
matmul naive n=1000
matmul tiled n=1536
matmul register-tiled n=2000
END
    echo "target: within 5%"
}

parts=("$@")
(($#)) || parts=(times estimates)
for part in "${parts[@]}"; do
    case $part in
    times | estimates) "$part" && echo ;;
    *) echo "bench/sampling.sh: there is no part \"$part\"" >&2 && exit 2 ;;
    esac
done
