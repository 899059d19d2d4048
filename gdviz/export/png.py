"""A still picture."""

from pathlib import Path

import imageio.v3 as iio

from gdviz.export.clip import Pixels
from gdviz.export.encoding import reporting_failure


def write_png(pixels: Pixels, path: Path) -> None:
    # Encoded to bytes, since imageio reads meanings into names such as "slides.zip/fit.png".
    with reporting_failure(path):
        path.write_bytes(iio.imwrite("<bytes>", pixels[..., :3], plugin="pillow", extension=".png"))
