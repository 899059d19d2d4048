"""Runs and trainings in Jupyter, and the live figure in a window."""

import base64
import html
import io
import time
from collections.abc import Callable, Mapping
from typing import Any

from PIL import Image

from gdviz.base import hooks
from gdviz.base.arrays import Array
from gdviz.base.jupyter import display, is_running
from gdviz.run.run import Run
from gdviz.scene.render import stills
from gdviz.scene.render.style import styled
from gdviz.scene.request import checked_request
from gdviz.scene.scene import Scene

_SIZE = (960, 540)
_SHARE_OF_TIME = 0.1
_FIRST_WAIT_SECONDS = 0.3


def _last_frame(run: Run, look: Mapping[str, Any]) -> tuple[Array, str]:
    scene = Scene(run, checked_request({**look, "size": _SIZE, "duration": 1, "fps": 1}))
    with styled(scene._plan.settings):
        return stills.pixels_of(stills.still(scene._plan, None)), scene.description


def last_frame_png(run: Run, look: Mapping[str, Any]) -> tuple[bytes, str]:
    """Return the last frame as a PNG, and its description. `look` has options of `animate`."""
    pixels, description = _last_frame(run, look)
    png = io.BytesIO()
    Image.fromarray(pixels).convert("RGB").save(png, "png", compress_level=3)
    return png.getvalue(), description


def blank_png() -> bytes:
    """Return a transparent picture as large as a frame."""
    png = io.BytesIO()
    Image.new("LA", _SIZE).save(png, "png")
    return png.getvalue()


def run_html(run: Run, *, is_finished: bool = True) -> str:
    """Return the last frame under a heading, and any diagnosis. The picture has the settings and the result."""
    found = hooks.diagnosis(run) if is_finished else []
    diagnosis = "".join(f"<p><b>{each['cause']}</b> {html.escape(each['text'])}</p>" for each in found)
    png, description = last_frame_png(run, {})
    facts = [run.name, f"{len(run):,} snapshots"]
    # Jupyter typesets what lies between dollar signs, unless an element opts out.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>Run</b> {html.escape("; ".join(filter(None, facts)))}</p>'
        f'<img width="720" alt="{html.escape(description)}" '
        f'src="data:image/png;base64,{base64.b64encode(png).decode()}">{diagnosis}</div>'
    )


class LiveView:
    """Redraws during training, and waits after each drawing so as to take about a tenth of the time."""

    def __init__(self, sketch: Callable[[], Run], clock: Callable[[], float] = time.monotonic) -> None:
        self._sketch, self._clock = sketch, clock
        self._next = clock() + _FIRST_WAIT_SECONDS
        self._target: Any = None

    def refresh(self, *, final: bool = False) -> None:
        began = self._clock()
        if final or began >= self._next:
            self._draw(self._sketch())
            self._next = began + (self._clock() - began) / _SHARE_OF_TIME

    def _draw(self, run: Run) -> None:
        if is_running():
            bundle = {"text/html": run_html(run, is_finished=False), "text/plain": repr(run)}
            # Updating one display in place leaves the cell's other output alone.
            if self._target is None:
                self._target = display(bundle, raw=True, display_id=True)
            else:
                self._target.update(bundle, raw=True)
        else:
            from gdviz.scene.render.animation import PictureWindow

            self._target = self._target or PictureWindow(*_SIZE)
            self._target.display(_last_frame(run, {})[0])
