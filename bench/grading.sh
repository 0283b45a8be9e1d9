#!/usr/bin/env bash
# A class of 60 with 5 answers each, graded at once and by the same checks one after another, on two cores.
set -euo pipefail
cd "$(dirname "$0")/.."

cudalab=$(realpath "${BUILD:-build}/cudalab") students=${STUDENTS:-60}
lessons=(italian/01-vector-sum italian/03-transpose italian/05-reduction slovenian/02-vector-difference turkish/04-thread-index)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
two_cores=$(taskset -cp $$ | sed 's/.*: //' | tr , '\n' | while IFS=- read -r first last; do seq "$first" "${last:-$first}"; done | head -n 2 | paste -sd,)
taskset -cp "$two_cores" $$ >/dev/null

# The tests' right and wrong answers in turn. No two files are the same, so no cache has one.
for lesson in "${lessons[@]}"; do
    answers=("kernels/$lesson.solution.cu" tests/fixtures/answers/"$lesson"/*.cu)
    for ((student = 0; student < students; student++)); do
        mkdir -p "$work/class/$student"
        { cat "${answers[student % ${#answers[@]}]}"; echo "__device__ int student_$student;"; } >"$work/class/$student/${lesson#*/}.cu"
    done
done

start=$EPOCHREALTIME
XDG_CACHE_HOME=$work/at-once "$cudalab" grade "$work/class" --backend sim --remote none --csv "${lessons[@]/#/--only=}" >"$work/marks.csv" 2>/dev/null
middle=$EPOCHREALTIME passed=0
for lesson in "${lessons[@]}"; do
    for ((student = 0; student < students; student++)); do
        XDG_CACHE_HOME=$work/in-turn "$cudalab" check "$lesson" --backend sim --remote none --file "$work/class/$student/${lesson#*/}.cu" >/dev/null &&
            passed=$((passed + 1))
    done
done
awk -F, -v start="$start" -v middle="$middle" -v end="$EPOCHREALTIME" -v passed=$passed '
    NR > 1 { for (i = 2; i < NF; i++) at_once += $i == 1 }
    END { ratio = (middle - start) / (end - middle)
          printf "Grading %d students: %.1f s, and %.1f s for the checks one after another. Ratio %.2f, target 0.6: %s\n",
                 NR - 1, middle - start, end - middle, ratio, ratio <= 0.6 ? "met" : "MISSED"
          printf "%d and %d answers pass\n", at_once, passed
          exit at_once != passed }' "$work/marks.csv"
