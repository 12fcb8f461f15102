"""Paints painting.png, the demo's texture: a low sun behind three ridges."""

from pathlib import Path

import numpy as np
from PIL import Image

SIZE, SUPERSAMPLING = 64, 4
RIDGES = [  # height from the top, waves across the picture, phase, sRGB colour
    (0.58, 1.3, 0.4, (150, 70, 110)),
    (0.70, 1.9, 2.6, (75, 45, 100)),
    (0.84, 1.1, 4.4, (28, 26, 62)),
]


def main() -> None:
    axis = np.linspace(0, 1, SIZE * SUPERSAMPLING)
    x, y = np.meshgrid(axis, axis)
    sky = [(40, 80, 170), (225, 110, 110), (245, 185, 80)]
    rgb = np.stack([np.interp(y, [0, 0.35, 0.6], channel) for channel in np.transpose(sky)], axis=-1)
    rgb[np.hypot(x - 0.4, y - 0.44) < 0.17] = (248, 238, 190)
    for height, waves, phase, colour in RIDGES:
        angle = 2 * np.pi * waves * x + phase
        rgb[y > height + 0.05 * np.sin(angle) + 0.015 * np.sin(2.7 * angle)] = colour
    Image.fromarray(rgb.astype(np.uint8)).reduce(SUPERSAMPLING).save(Path(__file__).with_name("painting.png"))


if __name__ == "__main__":
    main()
