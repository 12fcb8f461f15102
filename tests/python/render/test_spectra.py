"""Spectra one at a time: the observer, the spectra of colours, and the plugins that hold wavelengths."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND

NM = np.arange(360, 831, 5.0)


@pytest.fixture(autouse=True)
def spectral():
    with mi.variant_context(f"{BACKEND}_ad_spectral"):
        yield


def at(nm, **more):
    return mi.SurfaceInteraction3f(wavelengths=mi.Float(nm), **more)


def in_daylight():
    """What each row of a reflectance adds to red, green and blue."""
    weights = np.array(mi.linear_rgb_rec(mi.Float(NM))) * np.array(mi.cie_d65(mi.Float(NM)))
    return weights / weights.sum(axis=1, keepdims=True)


def spectra_of(colours):
    """The bitmap that holds them, and a row of values for each."""
    count = len(colours)
    data = mi.TensorXf(np.float32([colours, colours]))
    texture = mi.load_dict({"type": "bitmap", "data": data, "raw": True, "filter_type": "nearest"})
    u = mi.Float(np.repeat((np.arange(count) + 0.5) / count, len(NM)))
    return texture, lambda: texture.eval(at(np.tile(NM, count), uv=[u, 0.25]))[0]


def test_the_observer_sees_daylight_as_the_white_of_srgb():
    xyz = np.array(mi.cie1931_xyz(mi.Float(NM))) @ np.array(mi.cie_d65(mi.Float(NM)))
    assert xyz[:2] / xyz.sum() == pytest.approx([0.3127, 0.3290], abs=1e-4)
    assert xyz[1] * 5 * mi.MI_CIE_Y_NORMALIZATION == pytest.approx(1, abs=2e-3)
    assert np.array(mi.cie1931_y(mi.Float(350, 555, 840))) == pytest.approx([0, 1, 0])


def test_wavelengths_follow_their_density():
    u = (np.arange(2000) + 0.5) / 2000
    nm, weight = map(np.array, mi.sample_rgb_spectrum(mi.Float(u)))
    assert np.gradient(nm, u)[1:-1] == pytest.approx(weight[1:-1], rel=0.01)
    assert np.array(mi.pdf_rgb_spectrum(mi.Float(nm))) * weight == pytest.approx(1, rel=1e-5)


def test_the_spectrum_of_a_colour_has_that_colour():
    random = np.random.default_rng(0).random
    corners = np.array(list(np.ndindex(2, 2, 2)))
    colours = np.vstack([corners, random((400, 3)), 0.02 * random((50, 3)), 1 - 0.02 * random((50, 3))])
    values = np.array(spectra_of(colours)[1]()).reshape(-1, len(NM))
    assert values.min() >= 0 and values.max() <= 1 + 1e-6
    errors = np.abs(values @ in_daylight().T - colours)
    assert errors.max() < 0.005 and errors.mean() < 5e-4
    assert (errors <= 0.015 * colours.max(axis=1, keepdims=True) + 1e-6).all()


def test_a_grey_is_flat():
    greys = np.array([0, 1e-4, 0.18, 0.5, 1, 7.5])
    values = np.array(spectra_of(np.repeat(greys[:, None], 3, axis=1))[1]()).reshape(-1, len(NM))
    assert values == pytest.approx(np.repeat(greys[:, None], len(NM), axis=1), rel=1e-6)


@pytest.mark.parametrize("channel", range(3))
def test_the_colour_of_a_spectrum_follows_each_channel_also_at_black_white_and_ties(channel):
    colours = np.array(
        [[0, 0, 0], [1, 1, 1], [0.5, 0.5, 0.5], [0.6, 0.6, 0.1], [0.5, 0.1, 0.1], [0.2, 0.5, 0.8], [3, 1, 2]]
    )
    texture, values = spectra_of(colours)
    params = mi.traverse(texture)
    dr.enable_grad(params["data"])
    params.update()
    dr.backward(values() * mi.Float(np.tile(in_daylight()[channel], len(colours))))
    slopes = np.array(dr.grad(params["data"]))[0]
    assert slopes[:3] == pytest.approx(np.eye(3)[[channel] * 3], abs=1e-3)
    assert slopes == pytest.approx(np.eye(3)[[channel] * len(colours)], abs=0.12)


def test_the_models_three_numbers_pass_to_and_from_parameters():
    texture = mi.load_dict({"type": "srgb", "color": [0.2, 0.4, 0.6]})
    params = mi.traverse(texture)
    for colour in [0.8, 0.3, 0.1], [0.8] * 3:
        params.update({"value": mi.Color3f(mi.srgb_model_fetch(colour))})
        for values in texture.eval(at(NM)), mi.srgb_model_eval(params["value"], mi.Float(NM)):
            assert in_daylight() @ np.array(values[0]) == pytest.approx(colour, abs=3e-3)
    assert mi.srgb_model_mean(params["value"])[0] == pytest.approx(0.8)


def test_stored_coefficients_of_a_sigmoid_do_not_pass_for_a_colour(capfd):
    stored = np.float32(np.poly([480, 590]) * -2e-4)  # a green
    with pytest.raises(ValueError, match="is no colour"):
        mi.srgb_model_eval(stored, mi.Float(NM))
    plain, (picture, _) = mi.load_dict({"type": "srgb", "color": [0.5] * 3}), spectra_of(np.ones((2, 3)))
    for value, warns in ([0.01, -0.01, 0.9], False), (stored, True):
        mi.traverse(plain).update({"value": mi.Color3f(*map(float, value))})
        assert ("coefficients" in "".join(capfd.readouterr())) == warns
        mi.traverse(picture).update({"data": mi.TensorXf(np.tile(np.float32(value), (2, 2, 1)))})
        assert ("coefficients" in "".join(capfd.readouterr())) == warns


def test_the_model_gives_a_colour_its_spectrum():
    for colour in [0.8, 0.3, 0.1], [0.7, 0.9, 0.95], [0.25] * 3, [0] * 3, [1] * 3:
        values = mi.srgb_model_eval(mi.srgb_model_fetch(colour), mi.Float(NM))[0]
        assert in_daylight() @ np.array(values) == pytest.approx(colour, abs=3e-3)


@pytest.mark.parametrize("even", [True, False])
def test_a_list_is_linear_between_its_wavelengths_and_draws_them_in_proportion(even):
    nodes, values = [420, 500, 580, 660] if even else [420, 430, 600, 660], [1, 0, 3, 0.5]
    texture = mi.load_dict({"type": "spectrum", "value": list(zip(nodes, values, strict=True))})
    assert texture.class_name() == ("regular" if even else "irregular")
    expected = np.interp(NM, nodes, values, left=0, right=0)
    assert np.array(texture.eval(at(NM))[0]) == pytest.approx(expected, abs=1e-5)
    u = np.linspace(0.01, 0.99, 50)
    nm, weight = (np.array(x[0]) for x in texture.sample_spectrum(at(NM[:1]), mi.Float(u)))
    fine, total = np.linspace(420, 660, 24001), np.trapezoid(values, nodes)
    assert np.interp(nm, fine, np.cumsum(np.interp(fine, nodes, values)) * 0.01 / total) == pytest.approx(
        u, abs=2e-4
    )
    assert weight == pytest.approx(total, rel=1e-4)


def test_a_bad_edit_of_a_list_is_refused_and_changes_nothing():
    texture = mi.load_dict({"type": "irregular", "wavelengths": "400, 500, 700", "values": "1, 2, 4"})
    params = mi.traverse(texture)
    for key, value, words in ("wavelengths", [400, 700, 500], "must rise"), ("values", [1, 2], "for 2"):
        with pytest.raises(RuntimeError, match=words):
            params[key] = mi.Float(value)
            params.update()
        params = mi.traverse(texture)
        assert texture.eval(at([600]))[0][0] == pytest.approx(3)


def test_a_black_body_follows_plancks_law():
    h, c, k, metres = 6.62607015e-34, 299792458, 1.380649e-23, NM * 1e-9
    expected = 2e-9 * h * c * c / metres**5 / np.expm1(h * c / (metres * k * 3000))
    texture = mi.load_dict({"type": "blackbody", "temperature": 3000})
    assert np.array(texture.eval(at(NM))[0]) == pytest.approx(expected, rel=2e-5)


def test_gold_reflects_red_and_not_blue():
    gold = mi.load_dict({"type": "conductor", "material": "Au"})
    si = mi.SurfaceInteraction3f(wavelengths=[400, 480, 600, 800], wi=[0, 0, 1])
    weight = np.array(gold.sample(mi.BSDFContext(), si, 0.5, [0.5, 0.5])[1])[:, 0]
    assert weight == pytest.approx([0.40, 0.39, 0.93, 0.98], abs=0.04)
