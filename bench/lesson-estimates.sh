#!/usr/bin/env bash
# Prints lessons' times on this machine's GPU beside the simulator's estimates, for the points in a table such as
# tests/fixtures/recorded/lessons.tsv. Usage: bench/lesson-estimates.sh TABLE [PROFILE]
set -euo pipefail
cudalab=$(dirname "$0")/../build/cudalab

# A variant's own time is the first after its name.
times() {
    "$cudalab" run "$@" --json --full --timeout 600 </dev/null |
        awk -F'[":, ]+' '$2 == "variant" { name = $3 } $2 == "time_us" && name { printf "%s\t%.1f\n", name, $3; name = "" }'
}

printf 'lesson\tsettings\tvariant\tus\testimate\n'
tail -n +2 "$1" | cut -f1,2 | uniq | while read -r lesson settings; do
    read -ra words <<<"--set ${settings// / --set }"
    measured=$(times "$lesson" "${words[@]}" --backend gpu)
    estimated=$(times "$lesson" "${words[@]}" --backend sim --profile "${2:-h100}")
    paste <(echo "$measured") <(echo "$estimated" | cut -f2) | sed "s|^|$lesson\t$settings\t|"
done
