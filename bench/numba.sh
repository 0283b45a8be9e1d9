#!/usr/bin/env bash
# A histogram and a sum in Numba on the simulator, beside the same in CUDA C, and beside Numba's own simulator. The
# times are those of the launches, with all analysis and without Python's start and compilation.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=bench/compare.sh
source bench/compare.sh

cudalab=${BUILD:-build}/cudalab python=.venv/bin/python
export CUDALAB_ANALYSE_REPEATS=1

simulated() { "$cudalab" exec --backend sim "$@" 2>"$work/log" || { cat "$work/log" >&2 && false; }; }

echo "Numba beside CUDA C: a histogram of 2^24 values and a sum of 2^25, on $(nproc) cores"
simulated bench/numba/two.py --python $python -- 24 25 3 >"$work/ours"
simulated bench/numba/two.cu -- 24 25 3 >"$work/peer"
compare "CUDA C" "at most 2x the time, for each kernel"

echo "Numba beside NUMBA_ENABLE_CUDASIM=1: 2^13 values each"
simulated bench/numba/two.py --python $python -- 13 13 5 >"$work/ours"
NUMBA_ENABLE_CUDASIM=1 $python bench/numba/two.py 13 13 1 >"$work/peer"
compare CUDASIM "at least 1000x faster"
