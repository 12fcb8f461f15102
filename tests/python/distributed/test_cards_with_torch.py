"""Two ranks with a card each. On the stand-in driver they talk over gloo, and on real cards over NCCL."""

import pytest
from backlight import _native
from devices import REAL_CARD
from torch_launches import check, needs_torch, torchrun


@needs_torch
def test_ranks_on_cards_of_their_own_find_what_one_does(with_card, monkeypatch, tmp_path):
    if REAL_CARD and _native.cuda_count() < 2:
        pytest.skip("it needs two cards")
    if not REAL_CARD:
        monkeypatch.setenv("STAND_IN_CARDS", "2")
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1,-1")  # PyTorch must not find real ones
    ranks = torchrun("card_script.py", 2, tmp_path)
    alone = ranks[0]["alone"]
    assert all(x.any() for x in alone["picture"])
    check(ranks, "picture", alone["picture"])
    check(ranks, "fit", alone["fit"])
    check(ranks, "resumed", ranks[0]["fit"], 0)
    assert all("disagree on the variant" in found["mixed"] for found in ranks)
