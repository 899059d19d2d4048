"""Decks to add slides to, and the repairs that python-pptx needs to cope with a real one."""

import io
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lxml.etree import SubElement
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn

from gdviz.base.errors import GdvizError
from gdviz.export.pptx_layout import SlideBox, layouts, title_band
from gdviz.export.pptx_private import add_parts_without_searching

# 13.33 by 7.5 inches, in English Metric Units.
_WIDESCREEN = (12_192_000, 6_858_000)
_TITLE_STYLE = {"sz": "3000", "b": "1"}
_MIDDLE_GREY = 118
"""The grey on which black and white are equally legible."""
_SECTIONS_NAMESPACE = "http://schemas.microsoft.com/office/powerpoint/2010/main"
_SECTIONS = f"{{{_SECTIONS_NAMESPACE}}}"
_SECTION_LIST = f"""
<p:ext {nsdecls("p")} uri="{{521415D9-36F7-43E2-AB2F-B90AF26B5E84}}">
  <p14:sectionLst xmlns:p14="{_SECTIONS_NAMESPACE}"/>
</p:ext>
"""
_NOTES_BODY = f"""
<p:sp {nsdecls("p", "a")}>
  <p:nvSpPr><p:cNvPr id="{{id}}" name="Notes"/><p:cNvSpPr/><p:nvPr><p:ph type="body" idx="1"/></p:nvPr></p:nvSpPr>
  <p:spPr/><p:txBody><a:bodyPr/><a:p/></p:txBody>
</p:sp>
"""


def new_deck() -> Any:
    """Return an empty 16:9 deck."""
    presentation: Any = Presentation()
    # The built-in template is 4:3. Stretch its layouts too, for the slides that the user adds later.
    stretch = _WIDESCREEN[0] / presentation.slide_width
    for design in (presentation.slide_master, *presentation.slide_layouts):
        for placement in design.element.xpath(".//p:spPr/a:xfrm"):
            placement.x, placement.cx = round(placement.x * stretch), round(placement.cx * stretch)
    presentation.slide_width, presentation.slide_height = _WIDESCREEN
    presentation.element.sldSz.attrib.pop("type", None)
    # Its title would take a quarter of the slide from the picture.
    master = presentation.slide_master
    title = master.placeholders[0]
    title.left, title.top, title.width, title.height = title_band(SlideBox(0, 0, *_WIDESCREEN))
    (style,) = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
    style.set("algn", "l")
    style.find(qn("a:defRPr")).attrib.update(_TITLE_STYLE)

    properties = presentation.core_properties
    properties.title = properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    add_parts_without_searching(presentation)
    return presentation


def open_deck(deck: Path) -> Any:
    """Return a copy of the user's deck, in memory."""
    try:
        content = deck.read_bytes()
    except OSError as error:
        raise GdvizError(f"Cannot read the deck {deck}: {error.strerror}. Give the path of a .pptx file.") from error
    try:
        presentation: Any = Presentation(io.BytesIO(content))
        usable = bool(layouts(presentation) and presentation.slide_width and presentation.slide_height)
        list(presentation.slides)
    except Exception as error:  # The zip, XML and package layers each raise kinds of their own.
        raise GdvizError(
            f"{deck} is damaged, has a password or is not a .pptx deck. Save it as .pptx from your slide program."
        ) from error
    if not usable:
        raise GdvizError(f"{deck} has no slide layout or no slide size. Save it again from your slide program.")
    add_parts_without_searching(presentation)
    return presentation


def add_empty_slide(presentation: Any, layout: Any) -> Any:
    """Add a slide at the end of the deck, without placeholders: an empty one would say "Click to add text"."""
    slide = presentation.slides.add_slide(layout)
    for placeholder in list(slide.placeholders):
        placeholder.element.getparent().remove(placeholder.element)
    # In a deck with sections, every slide belongs to one.
    if sections := presentation.element.findall(f".//{_SECTIONS}sldIdLst"):
        SubElement(sections[-1], f"{_SECTIONS}sldId", id=str(slide.slide_id))
    return slide


def start_section(presentation: Any, name: str) -> None:
    """Start a section, to which the slides that are added from now on belong."""
    root = presentation.element
    if root.find(f".//{_SECTIONS}sectionLst") is None:
        if root.find(qn("p:extLst")) is None:
            SubElement(root, qn("p:extLst"))
        root.find(qn("p:extLst")).insert(0, parse_xml(_SECTION_LIST))
    sections = root.find(f".//{_SECTIONS}sectionLst")
    if len(sections) == 0 and len(presentation.slides) > 0:
        _add_section(sections, "Default Section", root.xpath("p:sldIdLst/p:sldId/@id"))
    _add_section(sections, name, [])


def _add_section(sections: Any, name: str, slide_ids: Sequence[str]) -> None:
    section = SubElement(sections, f"{_SECTIONS}section", name=name, id=f"{{{str(uuid.uuid4()).upper()}}}")
    listing = SubElement(section, f"{_SECTIONS}sldIdLst")
    for slide_id in slide_ids:
        SubElement(listing, f"{_SECTIONS}sldId", id=slide_id)


def set_background(slide: Any, color: Sequence[int]) -> None:
    """Colour a slide of a new deck, which is black on white, and keep the text that it has so far legible."""
    red, green, blue = color
    if min(color) == 255:
        return
    slide.background.fill.solid()
    slide.background.fill.fore_color.rgb = RGBColor(red, green, blue)
    if 0.299 * red + 0.587 * green + 0.114 * blue < _MIDDLE_GREY:
        for shape in slide.placeholders:
            for run in shape.text_frame.paragraphs[0].runs:
                run.font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1


def set_notes(presentation: Any, slide: Any, text: str) -> None:
    notes = slide.notes_slide
    if notes.notes_text_frame is None:  # The deck's notes master has no text box to inherit.
        free_id = max((shape.shape_id for shape in notes.shapes), default=1) + 1
        notes.shapes.element.append(parse_xml(_NOTES_BODY.format(id=free_id)))
    notes.notes_text_frame.text = text
    _list_notes_master(presentation)


def _list_notes_master(presentation: Any) -> None:
    """python-pptx creates a notes master without listing it in the presentation, which strict readers expect."""
    if presentation.element.xpath("p:notesMasterIdLst"):
        return
    link = presentation.part.relate_to(presentation.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
    listing = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{link}"/></p:notesMasterIdLst>'
    presentation.element.sldMasterIdLst.addnext(parse_xml(listing))
