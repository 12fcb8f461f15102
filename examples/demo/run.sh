#!/bin/sh
# Photographs a gallery, forgets its painting and the colour of its ball, and recovers both from the photo.
# Usage: run.sh FOLDER, with `backlight` on PATH.
set -eu
scene="$(dirname "$0")/gallery.xml"
out="${1:?name a folder for the results}"
mkdir -p "$out"
set -x
backlight render "$scene" --spp 512 -o "$out/photo.exr"
backlight fit "$scene" --target "$out/photo.exr" --steps 100 -o "$out" \
    --param painting.reflectance.data=0.5 --param ball.reflectance.value=0.5
