"""Segments and triangles, against brute force."""

import itertools

import backlight.kernels as wp
import numpy as np
import pytest


def test_closest_points_of_edges_beat_a_fine_search():
    rng = np.random.default_rng(1)
    edges = rng.normal(size=(40, 4, 3))
    edges[:5, 1], edges[3:8, 3] = edges[:5, 0], edges[3:8, 2]  # points
    edges[8:12, 3] = edges[8:12, 2] + edges[8:12, 1] - edges[8:12, 0]  # parallel
    steps = np.linspace(0, 1, 101)[:, None]
    for p1, q1, p2, q2 in edges:
        s, t, distance = wp.closest_point_edge_edge(*map(wp.vec3, (p1, q1, p2, q2)), 1e-6)
        assert 0 <= s <= 1 and 0 <= t <= 1
        assert distance == pytest.approx(np.linalg.norm(p1 + s * (q1 - p1) - p2 - t * (q2 - p2)), abs=1e-5)
        gaps = (p1 + steps * (q1 - p1))[:, None] - (p2 + steps * (q2 - p2))
        assert distance <= np.linalg.norm(gaps, axis=2).min() + 1e-5


def pierces(edged, other):
    for p, q in itertools.combinations(edged, 2):
        u, v, t = np.linalg.solve(
            np.stack([other[1] - other[0], other[2] - other[0], p - q], 1), p - other[0]
        )
        if min(u, v, t) >= 0 and max(u + v, t) <= 1:
            return True
    return False


def meet(a, b):
    return wp.intersect_tri_tri(*map(wp.vec3d, [*a, *b]))


def test_triangles_meet_where_an_edge_pierces_one():
    pairs = np.random.default_rng(2).normal(size=(200, 2, 3, 3))
    expected = [pierces(a, b) or pierces(b, a) for a, b in pairs]
    assert 20 < sum(expected) < 180
    assert [meet(a, b) for a, b in pairs] == expected


def test_triangles_in_one_plane():
    a = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
    assert [meet(a, a + np.array([d, d, 0])) for d in (0.4, 0.5, 0.6)] == [1, 1, 0]
    assert meet(a, a * 0.1 + [0.2, 0.2, 0]) == 1
