#!/bin/sh
# Runs clang-tidy on one C file. Usage: tidy.sh BUILD FILE, from the project's root.
set -eu
tidy="clang-tidy-19 --quiet --extra-arg=-fno-caret-diagnostics"
if grep -qF "/$2\"" "$1/compile_commands.json"; then
    exec $tidy -p "$1" "$2"
fi
# CMake records no flags for kernel C, which cmake/Kernels.cmake compiles, nor for the examples.
exec $tidy "$2" -- -std=c17 -D_GNU_SOURCE -DBL_KERNEL -Isrc -Iinclude
