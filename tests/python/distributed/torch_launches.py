"""Starts a script under torchrun, on loopback, and judges what its ranks have found."""

import importlib.util
import os
import pickle
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="it needs PyTorch")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def torchrun(script, size, folder, *arguments, restarts=0):
    options = {"nproc_per_node": size, "max_restarts": restarts, "monitor_interval": 1}
    options |= {"master_addr": "127.0.0.1", "master_port": free_port(), "log_dir": folder / "logs"}
    options |= {"redirects": 1, "tee": 1}  # PyTorch 1.13 cannot parse their defaults under Python 3.11.
    command = [sys.executable, "-m", "torch.distributed.run", *(f"--{k}={v}" for k, v in options.items())]
    command += [Path(__file__).with_name(script), folder, *arguments]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as launcher:
        try:
            errors = launcher.communicate(timeout=300)[1]
        finally:
            launcher.send_signal(signal.SIGTERM)  # on which it ends its ranks
    assert launcher.returncode == 0, errors
    return [pickle.loads((folder / f"found-{rank}").read_bytes()) for rank in range(size)]


def check(ranks, name, expected, tolerance=1e-5):
    """All ranks have the same bits, and those are what is expected."""
    for found in ranks:
        assert [x.tobytes() for x in found[name]] == [x.tobytes() for x in ranks[0][name]]
    for got, wanted in zip(ranks[0][name], expected, strict=True):
        assert got.shape == np.shape(wanted) and np.isfinite(got).all()
        np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance * np.abs(wanted).max(initial=0))
