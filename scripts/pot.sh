#!/usr/bin/env bash
# Extracts every message into a gettext template. docs/internals/messages.md says what counts as one.
# Usage: scripts/pot.sh FILE
set -euo pipefail
out=$(realpath -m "${1:?usage: $0 FILE}")
cd "$(dirname "$0")/.."

# Each macro or function whose argument is a message, and which argument that is.
keywords=(M_:1 M_OPEN:1 'MP_:1,2' 'MF_:1,2' HINT:1 FAIL:3 FAIL_AT:5 FAIL_AS:4 FAIL_FINDING:3 error_fill:6
    yaml_complain:3 decoder_lacks:2 BAD:2 REFUSE:3 MALFORMED:2)
options=(--flag=MP_:2:c-format --flag=MF_:2:c-format)
for keyword in "${keywords[@]}"; do
    options+=("--keyword=$keyword" "--flag=${keyword%,*}:c-format")
done

# A format that only passes another message on has nothing to translate.
bare='msgid "%s"
msgstr ""

msgid "%s%s"
msgstr ""

msgid "%.*s"
msgstr ""'

mkdir -p "$(dirname "$out")"
extract() {
    find engine checks tui assets/runtime -name '*.[ch]' -o -name '*.def' | LC_ALL=C sort |
        xgettext --files-from=- --language=C --from-code=UTF-8 --keyword "$@" --add-comments=TRANSLATORS: \
            --exclude-file=<(echo "$bare") --package-name=cudalab --output="$out"
}
extract "${options[@]}"
# A keyword yields one entry in a pass, and MF_ has two.
extract --join-existing '--keyword=MF_:2,"The number is a fraction, as 2.5."' --flag=MF_:2:c-format
