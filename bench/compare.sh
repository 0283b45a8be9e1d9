# shellcheck shell=bash
# For the sections that set the simulator beside a peer: a folder for their times, and the table of both.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# compare PEER TARGET: takes the least of each kernel's "name seconds" lines in $work/ours and $work/peer.
compare() {
    awk -v peer="$1" -v target="$2" '
        function row(name, a, b) {
            printf "%-15s %9.2f %12.2f   %s\n", name, a * 1e3, b * 1e3,
                10 * a < b ? sprintf("%.0fx faster", b / a) : sprintf("%.2fx the time", a / b)
        }
        FNR == NR { if (!($1 in ours)) names[++count] = $1; if (!($1 in ours) || $2 < ours[$1]) ours[$1] = $2; next }
        !($1 in theirs) || $2 < theirs[$1] { theirs[$1] = $2 }
        END {
            printf "%-15s %9s %12s\n", "ms", "cudalab", peer
            for (i = 1; i <= count; i++) {
                row(names[i], ours[names[i]], theirs[names[i]])
                a += log(ours[names[i]]); b += log(theirs[names[i]])
            }
            row("geometric mean", exp(a / count), exp(b / count))
            print "target: " target "\n"
        }' "$work/ours" "$work/peer"
}
