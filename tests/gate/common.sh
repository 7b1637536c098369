#!/bin/bash
# Makes a tree whose only unit is the C file that is the first argument.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
command -v frama-c >/dev/null || exit 77
tree=$(mktemp -d -t 'gate test.XXXXXX')
trap 'rm -rf "$tree"' EXIT
mkdir -p "$tree/proofs/tiny" "$tree/src/core"
cp -r "$root"/proofs/{prove,gate} "$tree/proofs"
touch "$tree/proofs/TRUSTED.md"
cp "$1" "$tree/src/core/tiny.c"
echo '#include "core/tiny.c"' >"$tree/proofs/tiny/unit.c"
sed -n 's|^// options: ||p' "$1" >"$tree/proofs/tiny/options"
echo z3em:quick >"$tree/proofs/tiny/provers"

check() {
    local status=0
    "$tree/proofs/prove" --jobs 1 --json "$tree/results" >"$tree/log" 2>&1 || status=$?
    cat "$tree/log"
    [ "$status" -eq "$1" ]
    grep -qE -- "$2" "$tree/log"
}
