#!/usr/bin/env bash
# The learner's loop, on the simulator and on the GPU if there is one. It needs cudalab, its runtime and bench-loop
# built, and compiles none of them. Usage: bench/loop.sh [-v] [screen|block|save|programs|growth|own|debugger|sizes]...
set -uo pipefail
cd "$(dirname "$0")/.." || exit

build=${BUILD:-build} status=0
"$build/bench-loop" sim "$@" || status=1
echo
if "$build/cudalab" doctor --backend gpu --remote none >/dev/null; then
    "$build/bench-loop" gpu "$@" || status=1
else
    echo "The loop on a GPU is left out: there is none."
fi
exit $status
