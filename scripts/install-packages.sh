#!/bin/sh
# Installs the system packages that are missing, on Debian 12, Ubuntu 24.04 or later.
# Usage: install-packages.sh [FURTHER-PACKAGE]...
set -eu

packages="make cmake ninja-build pkg-config python3-dev python3-venv
    clang-19 clang-format-19 clang-tidy-19 libclang-rt-19-dev lld-19 llvm-19-dev libzstd-dev zlib1g-dev
    libcmocka-dev libdeflate-dev libdlpack-dev libexpat1-dev libjansson-dev libjpeg-dev libopenexr-dev
    libpng-dev libxxhash-dev libeigen3-dev libomp-19-dev valgrind $*"

if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get, so Backlight assumes that it has the equivalents of:"
    echo "    $packages"
    exit 0
fi

missing=""
for package in $packages; do
    status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
    echo "$status" | grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing$missing"
sudo=""
[ "$(id -u)" = 0 ] || sudo=sudo
# One broken third-party source fails the update, and need not matter.
$sudo apt-get update -qq || true
# shellcheck disable=SC2086
if ! $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing; then
    echo "Could not install$missing. Releases before Debian 12 and Ubuntu 24.04 lack LLVM 19." >&2
    exit 1
fi
