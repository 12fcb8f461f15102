import pickle
import struct

import numpy as np
import pytest
from backlight import jit as dr
from backlight.jit.auto.ad import Array3f, Float, Float16, Float64, Matrix2f, TensorXf, UInt32
from backlight.jit.opt import SGD, Adam, AdamW, GradScaler, RMSProp

GRADIENTS = np.random.default_rng(0).normal(size=(6, 5)) * np.array([[3], [1], [0.01], [0.01], [1], [2]])
GRADIENTS[2:4, 0] = 0


def follow(optimizer, gradients):
    for gradient in gradients:
        dr.backward(optimizer["x"] * Float64(gradient))
        optimizer.step()
    return optimizer["x"].numpy()


def adam_reference(amsgrad=False, uniform=False, mask_updates=False, weight_decay=0.0):
    x, m, v, peak = np.ones(5), np.zeros(5), np.zeros(5), np.zeros(5)
    for t, g in enumerate(GRADIENTS, 1):
        on = (g != 0) | (not mask_updates)
        m, v = np.where(on, 0.9 * m + 0.1 * g, m), np.where(on, 0.5 * v + 0.5 * g * g, v)
        peak = np.maximum(peak, v)
        scale = np.sqrt((peak if amsgrad else v.max() if uniform else v) / (1 - 0.5**t))
        x = x - on * 0.1 * (m / (1 - 0.9**t) / scale + weight_decay * x)
    return x


@pytest.mark.parametrize(
    "options", [{}, {"amsgrad": True}, {"uniform": True}, {"mask_updates": True}, {"weight_decay": 0.3}]
)
def test_adam_follows_its_papers(options):
    kind = AdamW if "weight_decay" in options else Adam
    optimizer = kind(0.1, {"x": dr.ones(Float64, 5)}, beta_2=0.5, epsilon=0, **options)
    assert np.allclose(follow(optimizer, GRADIENTS), adam_reference(**options), rtol=1e-12)


@pytest.mark.parametrize("momentum, nesterov", [(0, False), (0.8, False), (0.8, True)])
def test_sgd_sums_decayed_gradients(momentum, nesterov):
    velocities = [sum(momentum ** (t - s) * GRADIENTS[s] for s in range(t + 1)) for t in range(6)]
    slopes = GRADIENTS + momentum * np.array(velocities) if nesterov else velocities
    optimizer = SGD(0.1, {"x": dr.ones(Float64, 5)}, momentum=momentum, nesterov=nesterov)
    assert np.allclose(follow(optimizer, GRADIENTS), 1 - 0.1 * np.sum(slopes, axis=0))


def test_rmsprop_under_a_steady_gradient():
    steps = [0.1 * 3 / (3 * np.sqrt(1 - 0.9**t) + 1) for t in (1, 2, 3)]
    optimizer = RMSProp(0.1, {"x": Float64(0)}, alpha=0.9, epsilon=1)
    assert np.allclose(follow(optimizer, [[3.0]] * 3), -sum(steps))


@pytest.mark.parametrize("value", [Array3f([1, 2], 3, 4), Matrix2f(1, 2, 3, 4), TensorXf([[1, 2], [3, 4]])])
def test_any_array_moves_entry_by_entry(value):
    optimizer = SGD(0.5, {"x": value})
    fetched = optimizer["x"]
    start = fetched.numpy().copy()
    dr.backward(fetched)
    optimizer.step()
    assert type(optimizer["x"]) is type(value) and np.array_equal(optimizer["x"].numpy(), start - 0.5)
    assert np.array_equal(fetched.numpy(), start) and not dr.grad_enabled(value)
    assert not optimizer["x"].grad.numpy().any()


def test_assigning_keeps_the_momentum_unless_the_size_changes():
    optimizer = SGD(1, {"x": Float64(0)}, momentum=0.5)
    follow(optimizer, [[4.0]])
    optimizer["x"] = Float64(10)
    assert follow(optimizer, [[0.0]]).tolist() == [8]
    optimizer["x"] = Float64(10, 10)
    assert follow(optimizer, [[0.0]]).tolist() == [10, 10]


def test_a_step_is_one_kernel_whatever_the_rate():
    optimizer, hashes = Adam(0.1, {"x": dr.ones(Float, 50), "y": dr.ones(Float, 50)}), []
    for step in range(6):
        optimizer.set_learning_rate(0.1 / (step + 1))
        dr.backward(optimizer["x"] * optimizer["y"])
        with dr.scoped_set_flag(dr.JitFlag.KernelHistory, True):
            optimizer.step()
        [launch] = dr.kernel_history()
        hashes.append(launch["hash"])
    assert len(set(hashes[2:])) == 1


def test_a_parameter_may_have_its_own_rate():
    optimizer = SGD(1, {"x": Float(0), "y": Float(0, 0)})
    optimizer.set_learning_rate(y=Float(2, 3))
    dr.backward((optimizer["x"], optimizer["y"]))
    optimizer.step()
    assert list(optimizer["x"]) == [-1] and list(optimizer["y"]) == [-2, -3]


def test_halves_take_steps_too_small_for_a_half():
    optimizer = SGD(0.01, {"x": Float16(100)})
    for _ in range(50):
        dr.backward(optimizer["x"])
        optimizer.step()
    assert type(optimizer["x"]) is Float16 and optimizer["x"][0] == 99.5


def test_the_scaler_skips_steps_that_overflow():
    optimizer, scaler = SGD(1, {"x": Float(0)}), GradScaler(2.0**17)
    for _ in range(3):
        dr.backward(scaler.scale(Float(Float16(optimizer["x"]))))
        scaler.step(optimizer)
    assert list(optimizer["x"]) == [-1] and scaler.scale_factor == 2**15


def test_bad_parameters_and_settings_are_refused():
    with pytest.raises(TypeError, match="'n'"):
        Adam(0.1, {"n": UInt32(1)})
    with pytest.raises(ValueError, match="beta_1"):
        Adam(0.1, beta_1=1)
    with pytest.raises(ValueError, match="rate"):
        SGD(-1)


def test_a_restored_run_continues_bit_for_bit():
    first = Adam(0.1, {"x": dr.ones(Float64, 5)}, beta_1=0.7, amsgrad=True)
    follow(first, GRADIENTS[:3])
    second = Adam(9, {"x": dr.zeros(Float64, 5)})
    second.load_state_dict(pickle.loads(pickle.dumps(first.state_dict())))
    assert np.array_equal(follow(second, GRADIENTS[3:]), follow(first, GRADIENTS[3:]))


def format_1():
    x = {
        "shape": [1],
        "rate": 2.0,
        "steps": 4,
        "value": [struct.pack("<d", 7)],
        "moments": [[struct.pack("<d", 3)]],
    }
    settings = {"mask_updates": False, "momentum": 0.5, "nesterov": False}
    return {"format": 1, "rule": "SGD", "rate": 0.1, "settings": settings, "parameters": {"x": x}}


def test_format_1_still_loads():
    optimizer = SGD(1, {"x": Float64(0)})
    optimizer.load_state_dict(format_1())
    assert follow(optimizer, [[1.0]]).tolist() == [7 - 2 * (0.5 * 3 + 1)]


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: state.update(format=2),
        lambda state: state.update(rule="Adam"),
        lambda state: state.pop("settings"),
        lambda state: state["parameters"]["x"].update(shape=[2]),
        lambda state: state["parameters"]["x"].update(moments=[[b"short"]]),
    ],
)
def test_a_bad_state_is_refused_and_changes_nothing(damage):
    optimizer, state = SGD(1, {"x": Float64(0)}), format_1()
    before = optimizer.state_dict()
    damage(state)
    with pytest.raises(ValueError, match="cannot load"):
        optimizer.load_state_dict(state)
    assert optimizer.state_dict() == before


def test_an_optimiser_written_for_the_old_base_class_works():
    class Halving(dr.opt.Optimizer):
        def reset(self, key):
            self.state[key] = 1.0

        def step(self):
            for key, value in self.variables.items():
                self.t[key] += 1
                self.state[key] /= 2
                self.variables[key] = dr.detach(value) - self.lr_v[key] * self.state[key] * dr.grad(value)

    opt = Halving(0.5, {"x": Float(0, 1)})
    for _ in range(2):
        dr.backward(opt["x"] * 8)
        opt.step()
    assert list(opt["x"]) == [-3, -2] and opt.t["x"] == 2


def test_adams_averages_can_be_read_and_replaced():
    opt = dr.opt.Adam(0.1, {"x": Float(0, 0)}, beta_1=0.5)
    opt.state["x"] = Float(2, 4), Float(1, 1)
    dr.backward(opt["x"] * 2)
    opt.step()
    assert list(opt.state["x"][0]) == [2, 3]
