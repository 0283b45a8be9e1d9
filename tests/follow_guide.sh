#!/usr/bin/env bash
# Does what docs/reference/authoring.md tells its reader to do with files, in the current folder.
set -euo pipefail

awk -F'`' '
    /^Save this as `.*`:$/ || /^Add this to `.*`:$/ { file = $2 }
    /^```/ { if (inside) { close(file); file = "" } inside = !inside; next }
    inside && file { print >>file }
' "$(dirname "$0")/../docs/reference/authoring.md"
