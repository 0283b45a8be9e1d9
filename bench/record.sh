#!/bin/sh
# Prints what Nsight Compute reads for each launch of a CUDA program on this machine's GPU, as in tests/fixtures/recorded.
# Usage: bench/record.sh FILE.cu [MORE,METRICS]. For wgmma: ARCH=-gencode=arch=compute_90a,code=sm_90a
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
global=pipe_lsu_mem_global_op
columns="us=gpu__time_duration.sum
global_load_requests=l1tex__t_requests_${global}_ld.sum global_load_sectors=l1tex__t_sectors_${global}_ld.sum
global_store_requests=l1tex__t_requests_${global}_st.sum global_store_sectors=l1tex__t_sectors_${global}_st.sum
shared_requests=smsp__sass_inst_executed_op_shared.sum shared_wavefronts=memory_l1_wavefronts_shared
registers=launch__registers_per_thread occupancy_percent=sm__maximum_warps_per_active_cycle_pct
$(echo "${2:-}" | sed 's/[^,][^,]*/&=&/g; s/,/ /g')"
columns=$(echo "$columns" | xargs)
nvcc -O2 -std=c++17 "${ARCH:--arch=native}" -o "$folder/program" "$1"
# The time comes from a run of its own: counting instructions slows a kernel down.
measure() {
    ncu --clock-control none --csv --page raw --print-units base --log-file "$folder/$1" --metrics "$2" \
        "$folder/program" >&2
}
measure counts "$(echo "$columns" | sed 's/[^ =]*=//g; s/ /,/g')"
measure times gpu__time_duration.sum
awk -F'","' -v columns="$columns" '
    BEGIN { count = split(columns, pairs, " "); printf "kernel\tgrid\tblock"
            for (i = 1; i <= count; i++) { split(pairs[i], pair, "="); metric[i] = pair[2]; printf "\t%s", pair[1] }
            print "" }
    function shape(text) { gsub(/[() ]/, "", text); gsub(",", "x", text); return text }
    function value(name) { text = $(at[name]); gsub(/[",]/, "", text); return text + 0 }
    /^"ID"/ { sub(/"$/, ""); for (i = 1; i <= NF; i++) at[$i] = i }
    !/^"[0-9]/ { next }
    FILENAME ~ /times$/ { us[$1] = value(metric[1]) / 1000; next }
    { name = $(at["Kernel Name"]); sub(/^void /, "", name); sub(/\(.*/, "", name)
      printf "%s\t%s\t%s\t%.1f", name, shape($(at["Grid Size"])), shape($(at["Block Size"])), us[$1]
      for (i = 2; i <= count; i++) printf "\t%.12g", value(metric[i])
      print "" }' "$folder/times" "$folder/counts"
