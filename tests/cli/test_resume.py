"""backlight fit: stopping, being killed, and going on."""

import shutil
import signal
import struct
import time
import zlib
from pathlib import Path

import pytest
from support import PATIENCE, WALL, backlight, contents, fitted, on_terminal, write_pfm

ENDLESS = ["--steps", 10**9]


@pytest.fixture
def fit(wall):
    goal = write_pfm("goal.pfm", [0.15, 0.6, 0.9], (48, 48))
    return ["fit", wall, "-Dres=48", "--target", goal, "--param", WALL, "--deterministic"]


def saved_step():
    return struct.unpack_from("<I", Path("fit/checkpoint").read_bytes(), 12)[0]


def assert_goes_on_as_if_unbroken(fit):
    """The rate is constant for a fit's first third, so a fit of three times the steps began the same."""
    step = saved_step()
    assert f"Resuming after step {step}." in backlight(*fit, "--steps", 3 * step, "--resume").stderr
    backlight(*fit, "--steps", 3 * step, "-o", "unbroken")
    resumed, unbroken = contents("fit"), contents("unbroken")
    assert all(resumed[name] == unbroken[name] for name in unbroken)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_fit_saves_and_goes_on(fit, number):
    with on_terminal(*fit, *ENDLESS) as (process, expect):
        expect(r"left  step \d+/\d+  loss")
        process.send_signal(number)
        step = int(expect(r"Stopped after step (\d+) ")[1])
        assert process.wait(PATIENCE) == -number
    assert saved_step() == step
    assert_goes_on_as_if_unbroken(fit)


def test_a_fit_killed_while_it_saves_goes_on(fit):
    with on_terminal(*fit, *ENDLESS) as (process, _):
        deadline = time.monotonic() + PATIENCE
        while not Path("fit/checkpoint").exists():
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.001)
    assert_goes_on_as_if_unbroken(fit)


def test_resume_needs_no_checkpoint_and_remakes_lost_files(fit):
    assert "starts afresh" in backlight(*fit, "--steps", 3, "--resume").stderr
    before = contents("fit")
    for name in before.keys() - {"checkpoint"}:
        Path("fit", name).unlink()
    backlight(*fit, "--steps", 3, "--resume")
    assert contents("fit") == before


def test_the_checkpoint_is_as_the_manual_says(fit):
    backlight(*fit, "--steps", 3, "--seed", 7, "--spp", 2, "--loss", "relative", "--lr", 0.25)
    data = Path("fit/checkpoint").read_bytes()
    *settings, loss, _, _, count = struct.unpack_from("<8sIIQIIffIIQ", data)
    assert settings == [b"BLFITCKP", 1, 3, 7, 2, 2, 0.25]
    assert count == 3 * 3 + 2 * 48 * 48 * 3
    *floats, crc = struct.unpack(f"<{count + 3}fI", data[56:])
    assert floats[:3] == pytest.approx(fitted()[WALL]) and floats[-1] == loss
    assert crc == zlib.crc32(data[:-4])


def test_a_stored_checkpoint_of_format_1_opens_whole_and_goes_on(wall):
    goal = write_pfm("goal.pfm", [0.15, 0.6, 0.9], (4, 4))
    fit = ["fit", wall, "-Dres=4", "--target", goal, "--param", WALL, "--seed", 7, "--resume"]
    Path("fit").mkdir()
    stored = Path(
        shutil.copy(Path(__file__).with_name("stored") / "checkpoint-1", "fit/checkpoint")
    ).read_bytes()
    backlight(*fit, "--steps", 3)
    assert fitted()[WALL] == pytest.approx(struct.unpack_from("<3f", stored, 56))
    assert len(Path("fit/loss.csv").read_text().splitlines()) == 1 + 3
    assert "Resuming after step 3." in backlight(*fit, "--steps", 60).stderr
    assert fitted()[WALL] == pytest.approx([0.15, 0.6, 0.9], abs=0.05)
