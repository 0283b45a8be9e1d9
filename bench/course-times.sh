#!/usr/bin/env bash
# The lab's times on a GPU beside recorded-times.tsv: microseconds for the same work, measured by a separate CUDA
# program with events, as the median of 31 runs with L2 flushed. The row for cub is CUB's own DeviceReduce there.
set -euo pipefail
cd "$(dirname "$0")/.."

field() { sed -n "s/^ *\"$1\": \"\{0,1\}\([^\",]*\).*/\1/p" | sed -n 1p; }

printf '%-11s %-15s %10s %10s %6s\n' lesson variant lab recorded ratio
tail -n +2 bench/recorded-times.tsv | while read -r lesson variant h100 h200; do
    json=$(build/cudalab run "$lesson" --variant "$variant" --backend gpu --json)
    case $(field device <<<"$json") in
    *H100*) recorded=$h100 ;;
    *H200*) recorded=$h200 ;;
    *) recorded=0 ;;
    esac
    echo "$lesson $variant $(field time_us <<<"$json") $recorded" |
        awk '{ printf "%-11s %-15s %10.1f %10s %6s\n", $1, $2, $3, $4 ? $4 : "-", $4 ? sprintf("%.2f", $3 / $4) : "-" }'
done
