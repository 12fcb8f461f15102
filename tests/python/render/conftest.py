"""Each test starts in `llvm_ad_rgb` or `cuda_ad_rgb`. The fixture `variant` also runs it in `scalar_rgb`."""

import pytest
from backlight import render as mi


@pytest.fixture(autouse=True)
def differentiable_variant():
    from devices import BACKEND  # only once the options have been read

    mi.set_variant(f"{BACKEND}_ad_rgb")


@pytest.fixture(params=["scalar", "arrays"])
def variant(request, differentiable_variant):
    if request.param == "scalar":
        mi.set_variant("scalar_rgb")
    return mi.variant()
