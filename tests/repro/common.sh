#!/bin/bash
# What the tests of `show --c` share. Their first argument is the command; they run in a new folder.
set -euo pipefail
heapproof=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ulimit -c 0

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# compile LEVEL SHOW-ARGUMENT...: makes $scratch/repro, without a warning.
compile() {
    "$heapproof" show --c "${@:2}" >"$scratch/repro.c"
    "${REPRO_CC:-cc}" "$1" -Wall -Wextra -Werror "$scratch/repro.c" -o "$scratch/repro"
}

# breaks PROPERTY COMMAND...
breaks() {
    if ("${@:2}" 2>"$scratch/said") 2>/dev/null; then fail "the program passed, and should break $1"; fi
    grep -qE "^($1) broken" "$scratch/said" || fail "not $1: $(cat "$scratch/said")"
    cat "$scratch/said"
}
