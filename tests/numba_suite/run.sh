#!/usr/bin/env bash
# An outside check, and no part of `make test`: numba-cuda's installed tests/cudapy, in place, on the simulator.
# Usage: [PART=1/4] tests/numba_suite/run.sh [MODULE...]    as in test_atomics; by default all
# A part is a sample from all modules, chosen by the hash of each test's name.
# It goes on from build/numba-suite/log, which has each test's outcome and cause. Remove that to start anew.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
unset PYTHONDONTWRITEBYTECODE # or each start compiles Numba anew
scripts/setup.sh python
scripts/setup.sh python tests/numba_suite/packages.txt
mkdir -p build/numba-suite
cd build/numba-suite
touch log
sed -i '/^all\t/d' log

# A fault, or something that the simulator lacks, ends the process. The test that was running has then failed.
until grep -aq '^all	' log; do
    lines=$(wc -l <log)
    "$root/build/cudalab" exec "$root/tests/numba_suite/run.py" --backend sim --no-analysis --timeout 7200 \
        --python "$root/.venv/bin/python" --report /dev/null -- log "${PART-1/1}" "$@" >output 2>&1 || true
    (($(wc -l <log) > lines)) || { cat output && exit 1; }
    IFS=$'\t' read -r name outcome _ < <(tail -n 1 log)
    [[ $outcome != started ]] || printf '%s\tfailed\tended: %s\n' "$name" "$(tail -n 1 output)" >>log
done

awk -F'\t' '$2 == "done" || $2 == "started" { next }
    outcome[$1] != "failed" && !(outcome[$1] == "passed" && $2 == "skipped") { outcome[$1] = $2 }
    END {
        for (name in outcome) count[outcome[name]]++
        printf "%d passed, %d failed, %d skipped or expected to fail: %.1f%% of those that apply\n", count["passed"],
            count["failed"], count["skipped"], 100 * count["passed"] / (count["passed"] + count["failed"])
    }' log
