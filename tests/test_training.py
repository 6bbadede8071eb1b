import argparse

import batched_wct
import cv2
import loop
import pytest
import torch
import train_live
import train_vgg
from images import image
from safetensors.torch import load_file

from surreal_native.style import vgg, wct
from surreal_native.style.codecs import LIVE, PAPER
from surreal_native.style.covariances import matrix_power
from surreal_native.style.networks import LiveNetwork

pytestmark = pytest.mark.slow


@pytest.fixture
def tiles(tmp_path):
    (tmp_path / "tiles").mkdir()
    for seed in range(3):
        cv2.imwrite(str(tmp_path / "tiles" / f"{seed}.png"), image(128, 128, seed)[0])
    return tmp_path / "tiles"


def test_trainings_wct_is_the_products():
    torch.manual_seed(0)
    features, classes = torch.randn(1, 8, 12, 16) + 1, torch.randint(2, (24, 32))
    masks = torch.stack([classes == 0, classes == 1])[None].float()
    mean, covariance = batched_wct.moments(2 * torch.randn(1, 8, 12, 16), masks)
    transforms = wct.Transforms(LIVE.ridge, torch.float64)
    transforms.set_style(
        [mean[0].numpy()], [[matrix_power(c, LIVE.ridge, 0.5).tolist() for c in covariance[0].numpy()]]
    )
    change = torch.zeros_like(features, memory_format=torch.channels_last)
    transforms.add_change(0, features, classes, [1, 1], wct.Past(0, False), change)
    assert torch.allclose(batched_wct.wct_change(features, masks, (mean, covariance), LIVE.ridge), change, atol=1e-3)


@pytest.mark.long
def test_a_short_run_of_the_live_recipe_gives_weights_that_the_product_takes(encoder, tiles, tmp_path):
    out, state = tmp_path / "live.safetensors", tmp_path / "live.state.safetensors"
    arguments = [str(tiles), str(out), "--steps=2", "--batch=3", "--size=96"]
    train_live.main(arguments)
    with pytest.raises(SystemExit, match="--overwrite"):
        train_live.main(arguments)
    train_live.main([*arguments, "--overwrite", f"--resume={state}"])
    plain, trained, image = LiveNetwork(), train_live.with_norms(), torch.rand(1, 3, 32, 32)
    plain.load_state_dict(load_file(out)), trained.load_state_dict(load_file(state))
    assert all(torch.allclose(*taps, atol=1e-5) for taps in zip(plain.encode(image), trained.eval().encode(image)))
    assert load_file(state)["encoder.0.1.num_batches_tracked"] == 4


@pytest.mark.long
def test_the_live_recipe_lowers_its_loss(encoder, tiles):
    args = argparse.Namespace(encoder=None, batch=3, size=96, steps=8, rate=0.2)
    torch.manual_seed(0)
    network, images, seen = train_live.with_norms().to(**loop.LAYOUT), train_live.load_tiles(tiles), []
    losses = train_live.Losses(network, loop.open_vgg(args, images), images, 3, 96)

    def on_one_batch():
        torch.manual_seed(1)
        seen.append(losses())
        return seen[-1]

    loop.train(on_one_batch, network, args)
    assert seen[-1][0] < 0.8 * seen[0][0]


def test_a_short_run_of_the_decoders_recipe_goes_on_from_the_shipped_file(encoder, tiles, tmp_path):
    arguments = [str(tiles), str(tmp_path / "vgg.safetensors"), "--steps=1", "--batch=1", "--size=32", "--overwrite"]
    for more, near in (([], False), ([f"--resume={PAPER.file}"], True)):
        train_vgg.main([*arguments, *more])
        ours, shipped = (vgg.load_decoders(load_file(path)).state_dict() for path in (arguments[1], PAPER.file))
        assert all(torch.allclose(ours[name], shipped[name], atol=1e-3) for name in shipped) == near
