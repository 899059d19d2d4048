"""PowerPoint slides, one for each clip."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pptx.dml.color import RGBColor
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from gdviz.base.arrays import require
from gdviz.base.errors import choose
from gdviz.export import SaveOptions
from gdviz.export.clip import AddShot, Clip, Writer
from gdviz.export.encoding import reporting_failure
from gdviz.export.gif_stream import gif_writer
from gdviz.export.mp4 import h264_writer, plays_on_windows, warn_about_windows
from gdviz.export.plaintext import one_line, printable
from gdviz.export.png import write_png
from gdviz.export.pptx_deck import add_empty_slide, new_deck, open_deck, set_notes

Box = tuple[int, int, int, int]

# python-pptx leaves a video waiting for a click on it. This is the timeline of a video whose start is "Automatically":
# the main sequence opens with a call to play it. The video node starts at once too, for programs that read only that.
_AUTOPLAY = """
<p:timing {namespaces}><p:tnLst><p:par>
  <p:cTn id="1" dur="indefinite" restart="never" nodeType="tmRoot"><p:childTnLst>
    <p:seq concurrent="1" nextAc="seek">
      <p:cTn id="2" dur="indefinite" nodeType="mainSeq"><p:childTnLst><p:par>
        <p:cTn id="3" fill="hold">
          <p:stCondLst>
            <p:cond delay="indefinite"/><p:cond evt="onBegin" delay="0"><p:tn val="2"/></p:cond>
          </p:stCondLst>
          <p:childTnLst><p:par><p:cTn id="4" fill="hold">{at_once}<p:childTnLst><p:par>
            <p:cTn id="5" {media_call} nodeType="afterEffect">{at_once}<p:childTnLst>
              <p:cmd type="call" cmd="playFrom(0.0)">
                <p:cBhvr><p:cTn id="6" dur="{milliseconds}" fill="hold"/>{video}</p:cBhvr>
              </p:cmd>
            </p:childTnLst></p:cTn>
          </p:par></p:childTnLst></p:cTn></p:par></p:childTnLst>
        </p:cTn>
      </p:par></p:childTnLst></p:cTn>
      <p:prevCondLst><p:cond evt="onPrev" delay="0">{slide}</p:cond></p:prevCondLst>
      <p:nextCondLst><p:cond evt="onNext" delay="0">{slide}</p:cond></p:nextCondLst>
    </p:seq>
    <p:video><p:cMediaNode vol="80000">
      <p:cTn id="7" {repeat} fill="hold" display="0">{at_once}</p:cTn>{video}
    </p:cMediaNode></p:video>
  </p:childTnLst></p:cTn>
</p:par></p:tnLst></p:timing>
"""


def check(target: Path, options: SaveOptions) -> None:
    require(options.deck is None or Path(options.deck).is_file(), f"There is no deck {options.deck}. Check the name.")
    _embed(options)


@contextmanager
def writer(clip: Clip, path: Path, options: SaveOptions) -> Iterator[AddShot]:
    with deck_writer(path, options) as slide_writer, slide_writer(clip) as add:
        yield add


@contextmanager
def deck_writer(path: Path, options: SaveOptions) -> Iterator[Callable[[Clip], Writer]]:
    """A new 16:9 deck, or a copy of the user's. Yields a function that makes the writer of a slide at its end."""
    embed = _embed(options)
    presentation = new_deck() if options.deck is None else open_deck(Path(options.deck), output=path)
    slides_before = len(presentation.slides)
    playable = []

    @contextmanager
    def slide_writer(clip: Clip) -> Iterator[AddShot]:
        slide = add_empty_slide(presentation)
        box = _centred(clip.size, (presentation.slide_width, presentation.slide_height))
        with tempfile.TemporaryDirectory() as folder, embed(slide, clip, box, Path(folder), options.loop) as add:
            yield add
        _describe(presentation, slide, clip)
        if options.deck is None:
            # A square clip on a wide slide should not sit between white bars.
            slide.background.fill.solid()
            slide.background.fill.fore_color.rgb = RGBColor(*clip.draw_last()[0, 0, :3].tolist())
        playable.append(embed is _add_gif or plays_on_windows(clip))

    yield slide_writer
    require(len(presentation.slides) > slides_before, "There are no scenes to put on slides. Give at least one.")
    with reporting_failure(path):
        presentation.save(str(path))
    if not all(playable):
        warn_about_windows(path)


def _embed(options: SaveOptions) -> Callable[..., Writer]:
    return choose("embed", "mp4" if options.embed is None else options.embed, EMBEDS)


def _describe(presentation: Any, slide: Any, clip: Clip) -> None:
    shape = slide.shapes[-1]
    slide.name = one_line(clip.title)
    shape.name = one_line(clip.title) or "gdviz"
    shape.element.xpath("p:nvPicPr/p:cNvPr")[0].set("descr", one_line(clip.description))
    set_notes(presentation, slide, printable(clip.notes))


def _centred(clip_size: tuple[int, int], slide_size: tuple[int, int]) -> Box:
    """Left, top, width and height of the largest undistorted clip that fits the slide."""
    scale = min(slide_size[0] / clip_size[0], slide_size[1] / clip_size[1])
    width, height = round(clip_size[0] * scale), round(clip_size[1] * scale)
    return (slide_size[0] - width) // 2, (slide_size[1] - height) // 2, width, height


@contextmanager
def _add_video(slide: Any, clip: Clip, box: Box, folder: Path, loop: bool) -> Iterator[AddShot]:
    video, poster = folder / "clip.mp4", folder / "poster.png"
    with h264_writer(clip, video) as add:
        yield add
    write_png(clip.draw_last(), poster)
    shape = slide.shapes.add_movie(str(video), *box, poster_frame_image=str(poster), mime_type="video/mp4")
    timing = _AUTOPLAY.format(
        namespaces=nsdecls("p"),
        at_once='<p:stCondLst><p:cond delay="0"/></p:stCondLst>',
        media_call='presetID="1" presetClass="mediacall" presetSubtype="0" fill="hold"',
        milliseconds=max(1, round(clip.duration * 1000)),
        repeat='repeatCount="indefinite"' if loop else "",
        video=f'<p:tgtEl><p:spTgt spid="{shape.shape_id}"/></p:tgtEl>',
        slide="<p:tgtEl><p:sldTgt/></p:tgtEl>",
    )
    slide.element.replace(slide.element.timing, parse_xml(timing))


@contextmanager
def _add_gif(slide: Any, clip: Clip, box: Box, folder: Path, loop: bool) -> Iterator[AddShot]:
    gif = folder / "clip.gif"
    with gif_writer(clip, gif, loop=loop) as add:
        yield add
    slide.shapes.add_picture(str(gif), *box)


EMBEDS = {"mp4": _add_video, "gif": _add_gif}
