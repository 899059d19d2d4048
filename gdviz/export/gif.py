"""GIF, as it comes or within a size limit."""

from pathlib import Path

from gdviz.export import SaveOptions
from gdviz.export.budget import gif_writer_within, parse_size
from gdviz.export.clip import Clip, Writer
from gdviz.export.gif_stream import gif_writer


def check(target: Path, options: SaveOptions) -> None:
    if options.max_size is not None:
        parse_size(options.max_size)


def writer(clip: Clip, path: Path, options: SaveOptions) -> Writer:
    if options.max_size is None:
        return gif_writer(clip, path, loop=options.loop)
    return gif_writer_within(clip, path, parse_size(options.max_size), loop=options.loop)
