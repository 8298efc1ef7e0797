#!/usr/bin/env bash
# Reads the examples out of the manual.
: "${root:?}"

# snippet HEADING LANGUAGE [PAGE]: prints the code in that language under a heading of the manual.
snippet() {
  awk -v heading="$1" -v language="$2" '
    /^```/ { in_code = !in_code; wanted = in_section && $0 == "```" language; next }
    !in_code && sub(/^#+ /, "") { in_section = $0 == heading }
    wanted { print; found = 1 }
    END { exit !found }' "$root/${3:-ext/INSTALL.md}"
}
