"""Each file that the package writes is whole or as it was, on a full disk and after a kill."""

import signal

import pytest

SCRIPT = """
import os, resource, signal, sys
import numpy as np, mitsuba as mi, warp as wp
mi.set_variant("scalar_rgb")
pixels = np.ones((4, 4, 3), np.float32)
writers = {
    "a.exr": mi.Bitmap(pixels).write,
    "a.png": lambda path: mi.util.write_bitmap(path, pixels),
    "a.ply": mi.load_dict({"type": "cube"}).write_ply,
    "a.vol": mi.VolumeGrid(pixels).write,
    "a.spd": lambda path: mi.spectrum_to_file(path, [400, 500], [1, 2]),
    "a.dot": wp.Tape().visualize,
}
for name, write in writers.items():
    write(f"whole_{name}")
    if not (child := os.fork()):
        signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[1]))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))
        try:
            write(name)
        except (OSError, RuntimeError) as error:
            os._exit(7 if name in str(error) else 1)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""
NAMES = ["a.exr", "a.png", "a.ply", "a.vol", "a.spd", "a.dot"]


@pytest.mark.parametrize(("action", "status"), [("SIG_IGN", 7), ("SIG_DFL", -signal.SIGXFSZ)])
def test_a_write_that_is_cut_short_leaves_the_old_file(run_script, tmp_path, action, status):
    for name in NAMES:
        (tmp_path / name).write_text("old")
    assert run_script(SCRIPT, action).stdout.split() == [str(int(status))] * len(NAMES)
    for name in NAMES:
        assert (tmp_path / name).read_text() == "old" and (tmp_path / f"whole_{name}").stat().st_size > 8
    assert action == "SIG_DFL" or not list(tmp_path.glob("*.part"))
