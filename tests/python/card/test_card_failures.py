"""A card that is missing, old, full or inherited. Each case has a process of its own, and the stand-in."""

import pytest
from devices import REAL_CARD

pytestmark = pytest.mark.skipif(REAL_CARD, reason="it sets up the stand-in driver")

FALLS_BACK = """
    import drjit as dr
    from drjit.cuda.ad import Float
    print(dr.has_backend(dr.JitBackend.CUDA), list(Float(1, 2) * 2), Float(1).__dlpack_device__())
"""


@pytest.mark.parametrize(
    "setting, value, words",
    [
        ("BACKLIGHT_CUDA_DRIVER", "no-such-driver.so", "no CUDA driver was found"),
        ("STAND_IN_VERSION", "10020", "the NVIDIA driver is too old: it has CUDA 10.2"),
        ("STAND_IN_CARDS", "0", "the CUDA driver finds no card"),
        ("STAND_IN_CAPABILITY", "70", "too old: it is sm_70"),
    ],
)
def test_without_a_card_the_cpu_is_used_and_the_reason_is_given(
    with_card, monkeypatch, run_script, setting, value, words
):
    monkeypatch.setenv(setting, value)
    done = run_script(FALLS_BACK)
    assert done.stdout == "False [2.0, 4.0] (1, 0)\n"
    assert "script.py:3" in done.stderr and done.stderr.count(words) == 1


def test_the_driver_is_loaded_only_for_the_types_of_cuda(with_card, run_script):
    done = run_script("""
        import drjit as dr, numpy as np
        from drjit.auto.ad import Float, TensorXf

        def loaded():
            return "libcuda" in open("/proc/self/maps").read()

        x = TensorXf(np.ones((2, 500)))
        dr.enable_grad(x)
        dr.backward(dr.sum(dr.sort(x), axis=None))
        np.from_dlpack(x.grad), dr.sync_thread(), dr.flush_malloc_cache(), dr.flush_kernel_cache()
        print(loaded(), dr.cuda.Float(1).__dlpack_device__(), loaded())
    """)
    assert (done.stdout, done.stderr) == ("False (2, 0) True\n", "")


def test_a_forked_child_is_refused_the_card_and_keeps_the_cpu(with_card, run_script):
    done = run_script("""
        import os, drjit as dr
        x = dr.arange(dr.cuda.Float, 1000) * 2
        dr.eval(x)
        if os.fork() == 0:
            try:
                print(x[1])
            except NotImplementedError as error:
                print("spawn" in str(error), dr.sum(dr.arange(dr.llvm.Float, 1000))[0])
            raise SystemExit
        print(os.wait()[1], x[1])
    """)
    assert done.stdout == "True 499500.0\n0 2.0\n"


FILLS_THE_CARD = """
    import drjit as dr, numpy as np
    from backlight import _native
    from drjit.cuda.ad import Float, UInt32

    def fill_the_card():
        ballast = [], []
        for held, size in zip(ballast, (1 << 14, 1)):
            try:
                while True:  # Lending puts even one number on the card, in the pool's smallest block.
                    held.append(dr.opaque(Float, 0, size).__dlpack__())
            except MemoryError as error:
                assert "the card is out of memory" in str(error), error
        return ballast

    def across(x, index):
        return dr.sum(dr.cumsum(dr.sort(x)) + dr.count(x > 2))

    def write(x, index):
        dr.scatter(x, Float(index) + 1, index)
        dr.scatter_add(x, 1, index)
        return x

    def write_in_a_loop(x, index):
        def body(turn):
            dr.scatter_add(x, 1, index)
            return (turn + 1,)

        dr.while_loop((dr.zeros(UInt32, len(index)),), lambda turn: turn < 3, body)
        return x

    def differentiate(x, index):
        dr.enable_grad(x)
        dr.set_grad(x, dr.opaque(Float, 1, len(x)))
        start = index % 4, dr.gather(Float, x, index)
        dr.backward(dr.while_loop(start, lambda n, y: n < 4, lambda n, y: (n + 1, dr.sin(y)))[1])
        return x.grad

    def pending(work):
        made = Float(np.arange(300) % 5), UInt32(np.arange(300) // 2)
        dr.eval(made)
        return work(*made)

    for work in (across, write, write_in_a_loop, differentiate):
        wanted, result, failures = list(pending(work)), pending(work), 0
        large, small = fill_the_card()
        while True:
            try:
                dr.eval(result)
                break
            except MemoryError:
                failures += 1
                del (small or large)[-1]
        del large, small
        assert failures and np.allclose(result, wanted), work
    del result
    print(_native.cuda_usage()[0])
"""


def test_a_full_card_raises_memory_error_and_loses_nothing(with_card, monkeypatch, run_script):
    monkeypatch.setenv("STAND_IN_MEMORY_MB", "1")
    assert run_script(FILLS_THE_CARD).stdout == "0\n"
