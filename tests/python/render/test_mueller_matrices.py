"""The matrices of BSDFs and of `mi.mueller`, judged by Jones calculus in NumPy."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from devices import BACKEND
from materials import directions, examples, hit, uniforms

ALL = examples("bsdf", most=1) | {"frosted": {"type": "roughdielectric", "alpha": 0.4, "polarizing": True}}
METAL = {"type": "conductor", "eta": 0.4, "k": 2.5}
ROUGH_METAL = METAL | {"type": "roughconductor", "alpha": 0.5}
PAULI = np.array([[[1, 0], [0, 1]], [[1, 0], [0, -1]], [[0, 1], [1, 0]], [[0, -1j], [1j, 0]]])
UP = np.array([0.0, 0, 1])


@pytest.fixture(autouse=True)
def polarised_variant(differentiable_variant):
    mi.set_variant(f"{BACKEND}_ad_mono_polarized")


def mueller_of(jones):
    return np.einsum("iab,bc,jcd,ad->ij", PAULI, jones, PAULI, np.conj(jones)).real / 2


def unit(v):
    return v / np.linalg.norm(v)


def axes(forward):
    x = np.array(mi.mueller.stokes_basis(forward.tolist()))[:, 0]
    return np.array([x, np.cross(forward, x)])


def reflected_amplitudes(cosine, eta):
    beyond = np.conj(np.sqrt(np.conj(eta**2 - 1 + cosine**2) + 0j))
    return (cosine - beyond) / (cosine + beyond), (eta**2 * cosine - beyond) / (eta**2 * cosine + beyond)


def fresnel_matrix(entering, leaving, normal, eta):
    """Light that keeps its side of the facet is refracted."""
    s = unit(np.cross(normal, leaving))
    amplitudes = np.array(reflected_amplitudes(abs(entering @ normal), eta))
    if (entering @ normal) * (leaving @ normal) > 0:
        amplitudes = np.sqrt(1 - abs(amplitudes) ** 2)
    field = amplitudes[0] * np.outer(s, s) + amplitudes[1] * np.outer(
        np.cross(leaving, s), np.cross(entering, s)
    )
    return mueller_of(axes(leaving) @ field @ axes(entering).T)


def lanes(spectrum):
    return np.moveaxis(np.array(spectrum)[:, :, 0], -1, 0)


def shape_of(matrix):
    return matrix / matrix[0, 0]


def sampled(description, mode=None, count=12):
    """For each sample: wi, wo and its weight."""
    wi, ctx = directions(count, 1), mi.BSDFContext(mode or mi.TransportMode.Radiance)
    bs, weight = mi.load_dict(description).sample(ctx, hit(wi), *uniforms(count, 2))
    found = zip(np.array(wi, float).T, np.array(bs.wo, float).T, lanes(weight), strict=True)
    found = [each for each in found if each[2][0, 0] > 0]
    assert len(found) > 2
    return found


@pytest.mark.parametrize("bsdf", [METAL, ROUGH_METAL, {"type": "twosided", "a": ROUGH_METAL}])
@pytest.mark.parametrize("from_light", [False, True])
def test_metals_reflect_as_fresnel_says(bsdf, from_light):
    for wi, wo, weight in sampled(bsdf, mi.TransportMode.Importance if from_light else None):
        entering, leaving = (-wi, wo) if from_light else (-wo, wi)
        expected = fresnel_matrix(entering, leaving, unit(wi + wo), 0.4 - 2.5j)
        assert np.allclose(shape_of(weight), shape_of(expected), atol=2e-4)


def test_a_normal_map_tilts_the_plane_of_incidence():
    tilted = {"type": "normalmap", "normalmap": {"type": "rgb", "value": [0.6, 0.45, 0.9]}, "a": METAL}
    mi.set_variant(f"{BACKEND}_ad_rgb_polarized")
    for wi, wo, weight in sampled(tilted):
        expected = fresnel_matrix(-wo, wi, unit(wi + wo), 0.4 - 2.5j)
        assert np.allclose(shape_of(weight), shape_of(expected), atol=2e-4)


@pytest.mark.parametrize("more", [{"type": "dielectric"}, ALL["frosted"]])
def test_glass_reflects_and_refracts_as_fresnel_says(more):
    kinds = set()
    for wi, wo, weight in sampled(more | {"int_ior": 1.5, "ext_ior": 1.0}, count=24):
        near, far = (1.5 if v[2] < 0 else 1 for v in (wi, wo))
        facet = unit(wi * near + wo * far)
        expected = fresnel_matrix(-wo, wi, facet, 1 / 1.5 if wo[2] < 0 else 1.5)
        assert np.allclose(shape_of(weight), shape_of(expected), atol=1e-3)
        kinds.add((near, far))
    assert kinds >= {(1, 1.5), (1.5, 1), (1.5, 1.5)}


def test_sheets_have_their_axes_in_the_surface():
    angle, delay = np.radians(25), np.radians(70)
    for wi, _, weight in sampled({"type": "polarizer", "theta": 25, "transmittance": 0.8}):
        absorbed = unit(axes(wi) @ [np.sin(angle), np.cos(angle), 0])
        assert np.allclose(weight, 0.8 * mueller_of(np.eye(2) - np.outer(absorbed, absorbed)), atol=1e-5)
    for wi, _, weight in sampled({"type": "retarder", "theta": 25, "delta": 70}):
        fast = np.outer(*[unit(axes(wi) @ [np.cos(angle), np.sin(angle), 0])] * 2)
        jones = fast + (np.eye(2) - fast) * np.exp(-1j * delay * abs(wi[2]))
        assert np.allclose(weight, mueller_of(jones), atol=1e-5)
    for _, _, weight in sampled({"type": "circular", "left_handed": True}):
        assert np.allclose(weight, mueller_of(np.array([[1, 1j], [-1j, 1]]) / 2), atol=1e-6)


def test_polarised_plastic_is_a_coat_and_a_depolarising_base():
    bsdf = {"type": "pplastic", "eta": 1.5, "diffuse_reflectance": 0.6, "specular_reflectance": 0.0}
    wi, wo = unit(np.array([0.5, -0.7, 0.3])), unit(np.array([0.8, 0.2, 0.5]))
    inside_i, inside_o = (np.append(v[:2] / 1.5, np.sqrt(1 - v[:2] @ v[:2] / 2.25)) for v in (wi, wo))
    out, into = fresnel_matrix(inside_i, wi, UP, 1 / 1.5), fresnel_matrix(-wo, -inside_o, UP, 1.5)
    value = mi.load_dict(bsdf).eval(mi.BSDFContext(), hit(wi.tolist()), wo.tolist())
    assert np.allclose(lanes(value)[0], np.outer(out[:, 0], into[0]) * 0.6 * wo[2] / np.pi, atol=1e-6)


@pytest.mark.parametrize("name", ALL)
def test_the_first_entry_is_the_unpolarised_bsdf(name):
    def everything():
        bsdf, si = mi.load_dict(ALL[name]), hit(directions(30, 3))
        value, _, _, weight = bsdf.eval_pdf_sample(mi.BSDFContext(), si, directions(30, 4), *uniforms(30, 5))
        return [np.array(each) for each in (value, weight, bsdf.eval_null_transmission(si))]

    matrices = everything()
    mi.set_variant(f"{BACKEND}_ad_mono")
    for matrix, plain in zip(matrices, everything(), strict=True):
        assert np.allclose(matrix[0, 0], plain, rtol=2e-3, atol=1e-6)
        assert np.all(abs(matrix) <= matrix[0, 0] * 1.001 + 1e-6)


def test_holes_leave_the_polarisation_alone():
    masked = mi.load_dict({"type": "mask", "opacity": 0.25, "a": {"type": "polarizer"}})
    expected = 0.75 * np.eye(4) + 0.25 * mueller_of(np.diag([1, 0]))
    assert np.allclose(lanes(masked.eval_null_transmission(hit()))[0], expected, atol=1e-6)
    _, weight = masked.sample(mi.BSDFContext(), hit(), dr.linspace(mi.Float, 0.1, 0.9, 4), [0.5, 0.5])
    assert np.allclose(lanes(weight).mean(0), expected, atol=1e-6)


def test_the_module_has_the_textbook_elements(variant):
    def same(matrix, jones):
        return np.allclose(np.array(matrix).reshape(4, 4), mueller_of(np.array(jones)), atol=1e-6)

    m, (c, s) = mi.mueller, (np.cos(0.4), np.sin(0.4))
    turn = np.array([[c, s], [-s, c]])
    assert same(m.linear_polarizer(0.25), np.diag([0.5, 0])) and same(m.absorber(0.25), np.eye(2) / 2)
    assert same(m.diattenuator(0.25, 0.64), np.diag([0.5, 0.8]))
    assert same(m.linear_retarder(0.4), np.diag([1, np.exp(-0.4j)])) and same(m.rotator(0.4), turn)
    assert same(m.rotated_element(0.4, m.linear_polarizer()), turn.T @ np.diag([1, 0]) @ turn)
    assert same(m.right_circular_polarizer(), np.array([[1, -1j], [1j, 1]]) / 2)
    assert same(m.rotate_stokes_basis([0, 0, 1], [1, 0, 0], [c, s, 0]), turn)
    for cosine, eta, met in (0.6, 1.5, 1.5), (-0.3, 1.5, 1 / 1.5), (0.6, 0.4 + 2.5j, 0.4 - 2.5j):
        amplitudes = reflected_amplitudes(abs(cosine), met)
        assert same(m.specular_reflection(cosine, eta), np.diag(amplitudes))
        for found, expected in zip(mi.fresnel_polarized(cosine, eta), amplitudes, strict=False):
            assert np.allclose(np.ravel([found.real, found.imag]), [expected.real, expected.imag], atol=1e-6)


def test_frames_change_the_axes_and_back():
    si, entering, leaving = hit(), unit(np.array([0.3, 0.5, -0.6])), unit(np.array([-0.2, 0.7, 0.4]))
    si.sh_frame = mi.Frame3f(dr.normalize(mi.Vector3f(1, -2, -0.5)))
    normal = unit(leaving - entering)
    local = mi.Spectrum(mi.Matrix4f(fresnel_matrix(entering, leaving, normal, 1.5).tolist()))
    world = [np.array(si.to_world(v.tolist()), float)[:, 0] for v in (entering, leaving, normal)]
    found = si.to_world_mueller(local, entering.tolist(), leaving.tolist())
    assert np.allclose(lanes(found)[0], fresnel_matrix(*world, 1.5), atol=1e-6)
    assert np.allclose(si.to_local_mueller(found, world[0].tolist(), world[1].tolist()), local, atol=1e-6)


@pytest.mark.parametrize(("colour", "channels"), [("mono", 1), ("rgb", 3), ("spectral", 4)])
def test_a_spectrum_is_a_matrix_of_colours(colour, channels):
    mi.set_variant(f"scalar_{colour}_polarized")
    grey = mi.UnpolarizedSpectrum(np.linspace(2, 3, channels))
    dimmer = mi.Spectrum(grey)
    assert dr.shape(dimmer) == (4, 4, channels)
    assert np.allclose(dimmer, np.eye(4)[..., None] * np.array(grey))
    product = mi.depolarizer(dimmer) @ mi.mueller.linear_polarizer(grey)
    assert type(product) is mi.Spectrum and np.count_nonzero(product) == 2 * channels
    assert dr.allclose(mi.unpolarized_spectrum(product), grey * grey / 2)
