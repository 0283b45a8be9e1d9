#!/usr/bin/env bash
# Brings the catalogues in po/ up to date with the English. A translation whose English has changed becomes "fuzzy".
# Usage: scripts/po.sh BUILD
set -euo pipefail
build=$(realpath "${1:?usage: $0 BUILD}")
cd "$(dirname "$0")/.."

merge() { msgmerge --quiet --previous --no-location --no-wrap "$1" "$2" | msgattrib --no-obsolete --no-wrap -o "$1.new" && mv "$1.new" "$1"; }

scripts/pot.sh "$build/cudalab.pot"
for catalogue in po/*.po; do
    merge "$catalogue" "$build/cudalab.pot"
done
# A catalogue of the course names its tracks in its header.
for catalogue in po/course/*.po; do
    read -ra tracks < <(sed -n 's/^"X-Tracks: \(.*\)\\n"$/\1/p' "$catalogue"; echo)
    "$build/cudalab" template "${tracks[@]}" >"$build/course.pot"
    merge "$catalogue" "$build/course.pot"
done
