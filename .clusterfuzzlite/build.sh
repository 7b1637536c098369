#!/bin/bash
# Builds the targets as OSS-Fuzz and ClusterFuzzLite ask: with $CC, $CXX, $CFLAGS, $CXXFLAGS and
# $LIB_FUZZING_ENGINE, in $WORK, and into $OUT. Run it from the project's root.
set -euo pipefail
read -ra cflags <<<"${CFLAGS-} -DHP_HARNESS_OWNS_POISON"
read -ra link_flags <<<"${CXXFLAGS-} $LIB_FUZZING_ENGINE"
build=$WORK/heapproof
libraries=(fuzz/libheapproof-fuzz.a src/libheapproof.a)

rm -rf "$build"
CFLAGS=${cflags[*]} meson setup "$build" --buildtype=plain -Dtests=false -Db_lundef=false
ninja -C "$build" "${libraries[@]}"

for adapter in fuzz/targets/*.c; do
    target=$(basename "$adapter" .c)
    [ -d "corpus/$target" ] || continue
    "$CC" -std=c11 "${cflags[@]}" -Ifuzz/include -Isrc/include -c "fuzz/targets/$target.c" \
        -o "$build/$target.o"
    # The engine comes first, so that its main is taken and not the harness's.
    # AFL++ refers to the entry point weakly, which would take nothing from an archive.
    "$CXX" "$build/$target.o" "${link_flags[@]}" "${libraries[@]/#/$build/}" -pthread -ldl \
        -u LLVMFuzzerTestOneInput -o "$OUT/$target"
    rm -f "$OUT/${target}_seed_corpus.zip"
    zip -qjr "$OUT/${target}_seed_corpus.zip" "corpus/$target"
done
