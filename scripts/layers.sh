#!/usr/bin/env bash
# Fails on an #include that points upwards in the layers of docs/architecture.md, or sideways within one.
# Usage: scripts/layers.sh [ROOT]
set -euo pipefail
cd "${1-$(dirname "$0")/..}"

# From the top. The folders of one line do not include each other.
layers='
tui
tui/cli tui/screen
tui/command
tui/picture tui/terminal
tui/text
engine/grade
engine/learner engine/lab
engine/lesson
engine/subject engine/remote
engine/worker
engine/protocol engine/cuda engine/listing
engine/cudart
engine/shim
engine/exec engine/context engine/gpu
engine/analysis
engine/sanitizer engine/profiler engine/trace engine/debug
engine/observe
engine/sim engine/compile engine/capture engine/dwarf
engine/sandbox engine/ptx engine/device checks
engine/toolkit engine/report
engine/base
assets/runtime'

find tui engine checks \( -name '*.[ch]' -o -name '*.def' \) -exec grep -Hn '^#include ".*/.*"' {} + |
    awk -F'[:"]' -v layers="${layers//$'\n'/;}" '
    function folder(path) { sub("/[^/]*$", "", path); return path }
    BEGIN {
        for (i = split(layers, lines, ";"); i > 0; i--)
            for (k = split(lines[i], names, " "); k > 0; k--)
                depth[names[k]] = i
    }
    {
        from = folder($1)
        to = folder($4) in depth ? folder($4) : "engine/" folder($4)
        if (!(from in depth) || !(to in depth))
            problem = (from in depth ? to : from) " is in no layer"
        else if (from != to && depth[to] <= depth[from])
            problem = to " is not below " from
        else
            next
        print $1 ":" $2 ": includes " $4 ", but " problem
        failed = 1
    }
    END { exit failed }'
