#!/bin/sh
# Builds dist/backlight-*.whl, which holds every library that it needs but the C and C++ runtimes.
# Usage: wheel.sh BUILD, from the project's root.
set -eu
work=$(realpath -m "$1")/wheel
PATH=$PWD/.venv/bin:$PATH
pip install --quiet --disable-pip-version-check auditwheel patchelf
rm -rf "$work/plain" dist
pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$work/plain" --config-settings build-dir="$work/build" .
auditwheel repair --strip --wheel-dir dist "$work"/plain/*.whl
