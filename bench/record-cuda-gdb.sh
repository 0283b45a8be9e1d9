#!/bin/sh
# Prints what cuda-gdb shows on this machine's GPU at each place of tests/fixtures/recorded/cuda_gdb_places.tsv.
# Usage: bench/record-cuda-gdb.sh LOGS > tests/fixtures/recorded/cuda_gdb.tsv. The folder LOGS keeps cuda-gdb's own text.
# The places of one thread share a run, so they are listed in the order in which it comes to them.
# One run follows another, since several on one GPU can block each other.
set -eu
fixtures=$(dirname "$0")/../tests/fixtures
places=$fixtures/recorded/cuda_gdb_places.tsv
logs=$1
programs=$(mktemp -d)
trap 'rm -rf "$programs"' EXIT
mkdir -p "$logs"
sed 1d "$places" | cut -f1 | sort -u |
    xargs -P0 -I{} nvcc -g -G -std=c++17 -arch=native -o "$programs/{}.out" "$fixtures/own/{}"
# Each command is an -ex of its own, since an error would end a file of commands.
awk -F'\t' -v programs="$programs" -v logs="$logs" '
    function command(text) { printf " -ex \047%s\047", text }
    function end() { if (runs) printf " -ex kill --args %s > \047%s/%02d.log\047 2>&1 < /dev/null || true\n", program, logs, runs }
    NR == 1 { next }
    { first = run != $1 FS $2 FS $3 FS $4; run = $1 FS $2 FS $3 FS $4; split($4, thread, ",") }
    first { end(); runs++; program = programs "/" $1 ".out " $2
            printf "timeout -k 2 40 cuda-gdb -q -nx -batch"
            command("set width 0"); command("set print repeats 0")
            command("set cuda break_on_launch application"); command("run") }
    { focus = "blockIdx.x == " $3 " && threadIdx.x == " thread[1] " && threadIdx.y == " thread[2]
      command("delete"); command("break " $1 ":" $5 " if " focus " && " $6); command("continue")
      command("echo \\nplace\\t" run FS $5 FS $6 "\\n"); command("frame"); command("print " focus)
      count = split($7, expressions, ";")
      for (i = 1; i <= count; i++) { command("echo expression\\t" expressions[i] "\\n"); command("print " expressions[i]) } }
    END { end() }' "$places" | sh
# A value counts only if cuda-gdb has stopped on that line, with that thread in focus.
awk -F'\t' '
    BEGIN { print "file\targument\tblock\tthread\tline\tcondition\texpression\tvalue" }
    $1 == "place" { place = substr($0, 7); line = $6; at_line = in_focus = 0; expression = ""; next }
    $1 == "expression" { expression = $2; asked++; next }
    expression == "" && $1 == line { at_line = 1 }
    !sub(/^\$[0-9]+ = /, "") { next }
    expression == "" { in_focus = $0 == "true" || $0 == "1"; next }
    at_line && in_focus { print place FS expression FS $0; printed++ }
    END { printf "cuda-gdb has printed %d of %d values.\n", printed, asked > "/dev/stderr" }' "$logs"/*.log
