"""Each test starts in `llvm_ad_rgb`, or with the fixture `variant` also runs in `scalar_rgb`."""

import pytest
from backlight import render as mi


@pytest.fixture(autouse=True)
def differentiable_variant():
    mi.set_variant("llvm_ad_rgb")


@pytest.fixture(params=["scalar_rgb", "llvm_ad_rgb"])
def variant(request, differentiable_variant):
    mi.set_variant(request.param)
    return request.param
