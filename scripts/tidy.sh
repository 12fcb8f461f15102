#!/bin/sh
# Runs clang-tidy on one C file. Usage: tidy.sh BUILD FILE, from the project's root.
set -eu
# The analyser's own limit on the states that it explores in a function takes eight times as long.
tidy="clang-tidy-19 --quiet --extra-arg=-fno-caret-diagnostics --extra-arg=-Xclang --extra-arg=-analyzer-config
    --extra-arg=-Xclang --extra-arg=max-nodes=20000"
if grep -qF "/$2\"" "$1/compile_commands.json"; then
    exec $tidy -p "$1" "$2"
fi
# CMake records no flags for kernel C, which cmake/Kernels.cmake compiles, nor for the examples.
exec $tidy "$2" -- -std=c17 -D_GNU_SOURCE -DBL_KERNEL -Isrc -Iinclude
