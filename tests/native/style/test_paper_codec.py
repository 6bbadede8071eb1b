from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from images import image, psnr, worst

import surreal_native as sn
from surreal_native.style import bands, paper, vgg, vgg_file

DATA = Path(__file__).parents[2] / "data"
KNOWN, CLASSES = np.load(DATA / "live_definition.npz"), {1: "a", 2: "b", 3: "c"}


def known_style(**options):
    return sn.Style.fit([KNOWN["style_frame"]], [KNOWN["style_labels"]], CLASSES, "paper", **options)


@pytest.fixture(scope="module")
def style(encoder):
    return known_style()


@pytest.mark.parametrize("float32", ["1", ""])
def test_it_matches_the_codecs_definition(encoder, monkeypatch, float32):
    monkeypatch.setenv("SURREAL_FLOAT32", float32)
    stylizer = sn.Stylizer(known_style(), CLASSES, {"b": 0.6, "c": 0})
    for name, expected in np.load(DATA / "paper_definition.npz").items():
        stylizer.depth = int(name[-1])
        result = stylizer(KNOWN["frame"], KNOWN["labels"])
        assert psnr(result, expected) > (60 if float32 else 40) and worst(KNOWN["frame"], expected) > 50
        untouched = np.isin(KNOWN["labels"], (0, 3))
        assert np.array_equal(result[untouched], KNOWN["frame"][untouched])


@pytest.mark.parametrize("level", range(4))
def test_streamlined_layers_in_bands_give_what_the_plain_ones_do(monkeypatch, level):
    monkeypatch.setattr(bands, "BAND", 1)
    torch.manual_seed(level)
    encoder, decoder = vgg.VggEncoder(), vgg.vgg_decoder(level)
    image = torch.rand(1, 3, 1104, 16)
    with torch.no_grad():
        encoder.scales[level].uniform_(0.5, 2)
        tap = encoder(image, level + 1)[-1]
        layers = bands.streamlined(encoder.features[: encoder.ends[level + 1]], encoder.scales[level])
        assert torch.allclose(bands.in_bands(layers, image), tap, atol=1e-5)
        assert torch.allclose(bands.in_bands(bands.streamlined(decoder), tap), decoder(tap), atol=1e-6)


@pytest.mark.parametrize("size", [(1, 1), (2, 7), (19, 14)])
def test_winograds_convolution_is_the_plain_one(monkeypatch, size):
    if not torch.backends.nnpack.is_available():
        pytest.skip("needs NNPACK")
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX2")
    torch.manual_seed(0)
    plain, values = torch.nn.Conv2d(128, 256, 3, padding=1), torch.rand(1, 128, *size)
    with torch.no_grad():
        fast = bands.placed(plain, "cpu", torch.float32)
        assert isinstance(fast, bands.Winograd)
        assert torch.allclose(fast(values), plain(values), atol=1e-4)


def test_it_is_exact_by_default_and_comes_back_from_a_file(style, tmp_path):
    style.save(tmp_path / "paper.style")
    loaded = sn.Style.load(tmp_path / "paper.style")
    assert (loaded.codec, loaded.rank) == ("paper", None)
    assert np.array_equal(*(sn.Stylizer(s, CLASSES, depth=2)(*image(33, 40)) for s in (style, loaded)))


@pytest.mark.long
def test_the_error_falls_as_the_rank_grows_and_progress_is_shown(encoder):
    titles, frames = set(), [image(96, 128, seed)[0] for seed in range(2)]

    def progress(items, title, total):
        titles.add((title, total))
        return items

    styles = [sn.Style.fit(frames, codec="paper", rank=r, progress=progress) for r in (10, 50, "adaptive", None)]
    *results, plain = (sn.Stylizer(style, depth=3, weights="1")(image(64, 80, 5)[0]) for style in styles)
    scores, errors = [psnr(result, plain) for result in results], [style.errors["*"] for style in styles[:3]]
    assert scores == sorted(scores) and errors == sorted(errors, reverse=True)
    assert titles == {("measuring", 2), ("factoring", 5)}


def test_a_stylizer_can_change_codec(style, cataract):
    frame, labels = image(1, 1)[0], np.ones((1, 1), int)
    stylizer = sn.Stylizer(cataract)
    stylizer.style, stylizer.depth = style, 5
    assert np.array_equal(stylizer(frame, labels), sn.Stylizer(style, depth=5)(frame, labels))
    with pytest.raises(sn.InputError, match=r"live codec, depth .* 1 to 4"):
        stylizer.style = cataract
    assert (stylizer.style, stylizer.backend) == (style, "python")


def test_it_takes_pytorchs_gpu_where_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    for device in (0, 1):  # the weights are kept under this name
        monkeypatch.setattr(torch.cuda, "current_device", lambda device=device: device)
        assert paper.placement() == (f"cuda:{device}", torch.float16)


def test_the_encoder_can_come_from_a_folder(style, encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_: open(tmp_path / "offline"))  # noqa: PTH123, SIM115
    with pytest.raises(sn.UnavailableError, match="--encoder"):
        sn.Stylizer(style)
    with pytest.raises(sn.InputError, match="no encoder at"):
        sn.Stylizer(style, encoder=tmp_path)
    tensors = vgg_file.read(encoder)
    safetensors.torch.save_file(tensors, tmp_path / "model.safetensors")
    assert np.array_equal(known_style(encoder=tmp_path).statistics["a"][4].means, style.statistics["a"][4].means)
    tensors["features.0.bias"] = tensors["features.0.bias"] + 1
    safetensors.torch.save_file(tensors, tmp_path / "other.safetensors")
    (tmp_path / "cut.safetensors").write_bytes((tmp_path / "model.safetensors").read_bytes()[:9999])
    for name, says in (("other", "other weights"), ("cut", "cut off")):
        with pytest.raises(sn.InputError, match=says):
            sn.Stylizer(style, encoder=tmp_path / f"{name}.safetensors")


def test_its_limits_are_refused_at_once(style):
    with pytest.raises(sn.InputError, match="at most 100 images"):
        sn.Style.fit([KNOWN["frame"]] * 101, codec="paper")
    with pytest.raises(sn.InputError, match="at most 16,777,216 pixels"):
        sn.Stylizer(style)(np.zeros((4097, 4096, 3), np.uint8))
    with pytest.raises(sn.UnavailableError, match="no cpu back end"):
        sn.Stylizer(style, backend="cpu")
