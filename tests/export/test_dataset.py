import pickle

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

from tests.export.world import ALEPPO, HOMS, SYRIA, at, exported, tensor
from tests.support import write
from tocsin.errors import InputError
from tocsin.export.dataset import TileDataset


@pytest.fixture
def features(store, writer, tmp_path):
    days = "2015-11-13", "2015-11-25", "2015-12-02", "2015-12-03"
    write(writer, [at((ALEPPO, HOMS)[key % 2], key, when=f"{day}T10:00") for key, day in enumerate(days)])
    exported(store, tmp_path / "out.tif", SYRIA)
    return tensor(store, tmp_path, SYRIA)


@pytest.mark.parametrize("name", ["out.zarr", "out.tif"])
def test_tiles_cover_the_tensor_and_the_target_is_a_week_later(features, tmp_path, name):
    channels = ["violence_mean", "posts"]
    tiles = pickle.loads(pickle.dumps(TileDataset(tmp_path / name, 64, channels=channels, history=2, target="posts")))
    padded = features.sel(channel=channels).pad(y=(0, 26), x=(0, 52)).values
    samples = list(tiles)
    assert [sample["week"] for sample in samples] == ["2015-W47"] * 6 + ["2015-W48"] * 6
    for index, sample in enumerate(samples):
        time, y, x = index // 6, sample["y"], sample["x"]
        np.testing.assert_equal(sample["features"].numpy(), padded[time : time + 2, :, y : y + 64, x : x + 64])
        np.testing.assert_equal(sample["target"].numpy(), padded[time + 2, 1, y : y + 64, x : x + 64])
    batch = next(iter(DataLoader(tiles, 12)))
    assert batch["target"].nansum() == 3
    assert torch.equal(batch["known"], ~batch["features"].isnan())


def test_no_target_lies_past_the_last_week(features, tmp_path):
    tiles = TileDataset(tmp_path / "out.zarr", 256, target="posts", last="2015-W48")
    assert [sample["week"] for sample in tiles] == ["2015-W46", "2015-W47"]
    for options, message in (
        ({"history": 5}, "too few"),
        ({"target": "events"}, "no channel"),
        ({"size": 0}, "at least"),
    ):
        with pytest.raises(InputError, match=message):
            TileDataset(tmp_path / "out.zarr", **options)
