#!/bin/sh
# Unpacks Debian's AArch64 libraries into a folder, to cross-build against. Usage: arm-sysroot.sh FOLDER
set -eu
# The newest release, whose C headers ask the most of kernel C.
release=trixie
packages="libc6-dev libstdc++-14-dev llvm-19-dev libzstd-dev zlib1g-dev libcmocka-dev libdeflate-dev
    libexpat1-dev libjansson-dev libjpeg-dev libopenexr-dev libpng-dev libxxhash-dev"

rm -rf "$1.part"
mkdir -p "$1.part"
mmdebstrap --quiet --mode=chrootless --variant=extract --architectures=arm64 --include="$packages" \
    "$release" "$1.part"
# qemu would find these before the machine's own.
rm -rf "$1.part/dev" "$1.part/tmp"
[ -e "$1.part/lib" ] || ln -s usr/lib "$1.part/lib"
mv "$1.part" "$1"
