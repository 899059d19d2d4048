"""Lossless animated WebP, in which each frame holds only the pixels that changed.

Pillow compresses each frame. The chunks around them are written here, because libwebp's own animation encoder keeps
the whole file in memory, works on one thread and compresses each frame several ways.
"""

import io
import struct
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from gdviz.base.pixels import Changes
from gdviz.export.clip import Clip
from gdviz.export.delays import delays
from gdviz.export.encoding import check_sides, created, encoding_in_background, reporting_failure
from gdviz.export.patch import Patch, enclose
from gdviz.export.writer import Needs, Part, Receiver, SaveOptions, Writer

_LONGEST_SIDE = 16383
_LONGEST_DELAY = 0xFFFFFF
_ANIMATED_WITH_ALPHA = 0x12
_BLEND_AND_KEEP = b"\0"
_WHITE = 0xFFFFFFFF
_RIFF_HEADER_BYTES = 12


def writer(clips: Sequence[Clip], path: Path, options: SaveOptions) -> Writer:
    (clip,) = clips
    check_sides(clip.size, _LONGEST_SIDE, "WebP")
    timed = delays(clip, ticks_per_second=1000, longest=_LONGEST_DELAY)
    needs = Needs(clip.size, [shot for shot in clip.shots if shot.start in timed])
    return Writer([Part(needs, partial(_receive, clip, timed, path, options))])


def _receive(clip: Clip, timed: dict[int, list[int]], path: Path, options: SaveOptions) -> Receiver:
    width, height = clip.size
    canvas = _chunk(b"VP8X", struct.pack("<I", _ANIMATED_WITH_ALPHA) + _fields(width - 1, height - 1))
    animation = _chunk(b"ANIM", struct.pack("<IH", _WHITE, 0 if options.loop else 1))
    # Transparent black differs from every pixel of an opaque frame.
    changes = Changes(np.zeros((height, width, 4), np.uint8))
    with created(path) as file:
        with reporting_failure(path):
            file.write(_chunk(b"RIFF", b"WEBP") + canvas + animation)
        with encoding_in_background(_frame_chunk, file.write, path=path, threads=2) as submit:
            for shot_delays in timed.values():
                pixels = yield
                for milliseconds in shot_delays:
                    where, colors = changes.to(pixels)
                    # A frame's position is stored halved, so it must be even.
                    submit(enclose(where, colors, width, align=2), milliseconds)
        with reporting_failure(path):
            length = file.tell() - 8
            file.seek(4)
            file.write(struct.pack("<I", length))


def _frame_chunk(patch: Patch, milliseconds: int) -> bytes:
    height, width = patch.pixels.shape
    still = io.BytesIO()
    rgba = patch.pixels.view(np.uint8).reshape(height, width, 4)
    # In lossless mode these set the effort. Method 0 makes files ten times as large; more effort saves a tenth.
    Image.fromarray(rgba).save(still, "WEBP", lossless=True, exact=True, method=1, quality=0)
    placing = _fields(patch.left // 2, patch.top // 2, width - 1, height - 1, milliseconds)
    return _chunk(b"ANMF", placing + _BLEND_AND_KEEP + still.getvalue()[_RIFF_HEADER_BYTES:])


def _chunk(name: bytes, payload: bytes) -> bytes:
    padding = b"\0" if len(payload) % 2 else b""
    return name + struct.pack("<I", len(payload)) + payload + padding


def _fields(*values: int) -> bytes:
    return b"".join(value.to_bytes(3, "little") for value in values)
