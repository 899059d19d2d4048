import av
import numpy as np
import pytest

from gdviz.export.yuv import YuvPicture


def by_ffmpeg(pixels):
    frame = av.VideoFrame.from_ndarray(pixels, "rgba")
    return frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG", interpolation="AREA")


def test_the_colours_are_ffmpegs():
    blocks = np.random.default_rng(0).integers(0, 256, (60, 80, 4), np.uint8)
    pixels = blocks.repeat(2, axis=0).repeat(2, axis=1)
    assert np.abs(YuvPicture((160, 120)).of(pixels).astype(int) - by_ffmpeg(pixels).to_ndarray()).max() <= 1


@pytest.mark.parametrize("size", [(160, 120), (161, 121), (2, 2)])
def test_a_picture_does_not_depend_on_those_before_it(size):
    random, picture = np.random.default_rng(0), YuvPicture(size)
    pixels = np.full((*size[::-1], 4), 255, np.uint8)
    for share in (0, 0.001, 1, 0.1, 0):
        changed = random.random(size[::-1]) < share
        pixels[changed, :3] = random.integers(0, 256, (changed.sum(), 3))
        assert np.array_equal(picture.of(pixels), YuvPicture(size).of(pixels))
