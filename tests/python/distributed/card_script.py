"""What each rank runs on a card of its own: a small picture and a small fit, shared and alone."""

import pickle
import sys
from pathlib import Path

import shared_fits as fits
from backlight import distributed as dist
from backlight import jit as dr
from backlight import render as mi

mi.set_variant("cuda_ad_rgb")

FOLDER = Path(sys.argv[1])


def picture(library):
    return fits.backward(library, {"type": "prb", "max_depth": 2}, width=6, height=5)


def fit(library, checkpoint, start):
    adam = mi.ad.Adam(0.1, {"x": mi.Float(1, 2, 3) + start})
    for _ in library.steps(4, adam, checkpoint=checkpoint, every=2):
        for view in library.split(range(3)):
            dr.backward(dr.sum(dr.square(adam["x"] * (view + 1) - 5)))
        adam.step()
    assert adam["x"].__dlpack_device__() == (2, dist.rank())
    return fits.numbers(adam["x"])


def without_a_card_on_one_rank():
    with mi.variant_context("llvm_ad_rgb_double" if dist.rank() else "cuda_ad_rgb_double"):
        try:
            dist.render(fits.room()[0])
        except RuntimeError as error:
            return str(error)
    return "no error"


found = {"picture": picture(dist), "fit": fit(dist, FOLDER / "first", dist.rank())}
found["mixed"] = without_a_card_on_one_rank()
if dist.rank() == 0:
    (FOLDER / "first").rename(FOLDER / "second")
found["resumed"] = fit(dist, FOLDER / "second", 100)
found["alone"] = {"picture": picture(fits.ALONE), "fit": fit(fits.ALONE, None, 0)}
(FOLDER / f"found-{dist.rank()}").write_bytes(pickle.dumps(found))
