#!/bin/sh
# Fuzzes parsers, starting from the files that the tests write. Usage: fuzz.sh BUILD SECONDS [PARSER]...
set -eu
build=$(realpath "$1") seconds=$2
shift 2
fuzz=$build/fuzz/tests/fuzz/fuzz seeds=$build/fuzz/seeds
if [ ! -d "$seeds" ]; then
    .venv/bin/pytest -q --basetemp "$seeds" tests/python/render/test_models.py tests/python/render/test_saved_forms.py \
        tests/python/render/test_bitmap.py tests/python/render/test_peoples_files.py
    BACKLIGHT_KEEP_FILES=$seeds "$build/tests/c/formats/test_formats" >/dev/null
    for tests in '*parse*_back*' '*broken_rule*'; do
        BACKLIGHT_KEEP_FILES=$seeds "$build/tests/c/ir/test_ir" "$tests" >/dev/null
    done
    cp tests/fuzz/seeds/* examples/demo/*.xml "$seeds"
    cp tests/cli/stored/checkpoint-1 "$seeds/stored.checkpoint"
fi
[ $# -gt 0 ] || set -- $("$fuzz")
for parser; do
    corpus=$build/fuzz/corpus/$parser
    mkdir -p "$corpus"
    find "$seeds" -type f -name "*.$parser" -size -33k -exec cp --backup=numbered -t "$corpus" {} +
    echo "$parser"
    BACKLIGHT_PARSER=$parser "$fuzz" "$corpus" -max_total_time="$seconds" -max_len=32768 -timeout=20 -verbosity=0 \
        -len_control=100 -print_final_stats=1 -artifact_prefix="$build/fuzz/$parser-"
done
