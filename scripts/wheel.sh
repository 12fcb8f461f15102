#!/bin/sh
# Builds dist/backlight-*.whl, which holds every library that it needs but glibc and zlib.
# Usage: wheel.sh BUILD, from the project's root.
set -eu
work=$(realpath -m "$1")/wheel
PATH=$PWD/.venv/bin:$PATH
pip install --quiet --disable-pip-version-check auditwheel patchelf
rm -rf "$work/plain" dist
pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$work/plain" \
    --config-settings build-dir="$work/build" --config-settings cmake.define.BL_SELF_CONTAINED=ON .
auditwheel repair --strip --wheel-dir dist "$work"/plain/*.whl
