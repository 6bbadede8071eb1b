"""Image files and folders of them, as cameras and browsers save them."""

import cv2
import numpy as np
import pytest
from images import image
from PIL import Image

import surreal_native as sn
from sofa_plugin import stylize
from sofa_plugin.processing.sequences import ImageSequence

FRAME = image(40, 60)[0]
FRAME[0, 0] = 255  # a glint


def images(path):
    return np.array([frame.image for frame in ImageSequence(path)], int)


def test_a_folder_gives_its_images_in_every_format(tmp_path):
    flat, turned = np.full((40, 60, 3), (190, 60, 40), np.uint8), Image.Exif()
    turned[0x0112] = 6
    for name in ("a.jfif", "b.AVIF", "c.jpe", "d.gif", "e.jp2", "f.pnm"):
        Image.fromarray(flat).save(tmp_path / name, quality=100)
    Image.fromarray(np.rot90(flat)).save(tmp_path / "turned.avif", exif=turned, quality=100)
    deep = np.rint(flat[..., ::-1] * (1023 / 255)).astype(np.uint16)
    cv2.imwrite(str(tmp_path / "10 bits.avif"), deep, [cv2.IMWRITE_AVIF_DEPTH, 10, cv2.IMWRITE_AVIF_QUALITY, 100])
    Image.fromarray(flat).save(tmp_path / "animation.gif", save_all=True, append_images=[Image.fromarray(FRAME)])
    assert images(tmp_path).shape == (8, 40, 60, 3) and abs(images(tmp_path) - flat).max() <= 1
    assert ImageSequence(tmp_path / "animation.gif").video


def test_an_image_that_cannot_be_read_is_not_passed_over(tmp_path):
    Image.fromarray(FRAME).save(tmp_path / "a.png")
    (tmp_path / "a.heic").touch()  # its original
    assert ImageSequence(tmp_path).count == 1
    (tmp_path / "b.HEIC").touch()
    with pytest.raises(sn.InputError, match=r"b\.HEIC is in a format that cannot be read"):
        ImageSequence(tmp_path)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_sensors_bits_are_told_by_its_saturated_pixels(tmp_path, name, bits):
    cv2.imwrite(str(tmp_path / name), np.rint(FRAME[..., ::-1] * ((2**bits - 1) / 255)).astype(np.uint16))
    assert np.array_equal(images(tmp_path), [FRAME])


def test_a_dark_16_bit_image_is_not_guessed_at(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), FRAME[..., ::-1] // 32 * np.uint16(257))
    assert np.array_equal(images(tmp_path), [FRAME // 32])
    cv2.imwrite(str(tmp_path / "a.png"), FRAME * np.uint16(64))
    with pytest.raises(sn.InputError, match="either dark or uses 14 bits or fewer"):
        images(tmp_path)


def test_numbered_stills_are_stylized_each_on_its_own(tmp_path):
    (tmp_path / "in").mkdir()
    for name, frame in (("1.png", FRAME[..., ::-1]), ("2.png", FRAME)):
        Image.fromarray(frame).save(tmp_path / "in" / name)
    stylize(tmp_path / "in", tmp_path / "result", restore=True)
    alone = sn.Stylizer("cataract", backend="cpu")(FRAME)
    assert np.array_equal(images(tmp_path / "result/stylized/000001.png"), [alone])
    assert np.array_equal(images(tmp_path / "result/restored/000001.png"), [sn.restore(alone)])
