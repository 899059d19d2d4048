import io
import re
import subprocess
import zipfile
from dataclasses import replace

import av
import pytest
from numbered_clips import AWKWARD, UNPRINTABLE, number_in, numbered_clip, write
from PIL import Image
from pptx import Presentation
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.oxml import parse_xml
from pptx.util import Pt
from programs import require

import gdviz
from gdviz.base.errors import GdvizError
from gdviz.export import ClipBeat


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.pptx"


def media(path, suffix):
    with zipfile.ZipFile(path) as package:
        names = [name for name in package.namelist() if name.startswith("ppt/media/") and name.endswith(suffix)]
        return [io.BytesIO(package.read(name)) for name in names]


def lecture(captions=("One", "Two", "Three"), **options):
    """Its beats rest on frames 3, 6 and 11. The second only changes the caption, so frame 6 is frame 3's picture."""
    spans = [(range(6), 3), (range(6, 8), 6), (range(8, 14), 11)]
    beats = [ClipBeat(*span, text, f"Alt {text}", f"Say {text}") for span, text in zip(spans, captions, strict=True)]
    clip = numbered_clip(14, held={4, 5, 7, 12, 13}, beats=beats, **options)
    return replace(clip, draw=lambda frame, size: clip.draw(3 if frame in (6, 7, 8) else frame, size))


def assert_tidy(deck, slide):
    """A title, no empty placeholder, and every shape on the slide and clear of the others."""
    assert slide.shapes.title.text
    assert all(shape.text for shape in slide.placeholders)
    assert len({shape.shape_id for shape in slide.shapes}) == len(slide.shapes)
    bottom = 0
    for shape in sorted(slide.shapes, key=lambda shape: shape.top):
        assert shape.top >= bottom
        assert 0 <= shape.left < shape.left + shape.width <= deck.slide_width
        bottom = shape.top + shape.height
    assert bottom <= deck.slide_height


def own_deck(path, change=lambda deck: None):
    """A 4:3 deck of one slide."""
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Mine"
    change(deck)
    deck.save(path)
    return path


@pytest.mark.parametrize("loop", [True, False])
def test_a_video_starts_by_itself_under_its_title_and_pauses_on_a_click(out, loop):
    write([numbered_clip()], out, loop=loop)
    deck = Presentation(out)
    (slide,) = deck.slides
    title, video = slide.shapes
    assert (title, title.text) == (slide.shapes.title, "A fit")
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert video.height > 0.8 * deck.slide_height
    assert_tidy(deck, slide)
    assert number_in(Image.open(io.BytesIO(video.poster_frame.blob))) == 11
    with av.open(media(out, ".mp4")[0]) as container:
        assert [number_in(frame.to_image()) for frame in container.decode(video=0)] == list(range(12))

    find = slide.element.xpath
    assert find("//p:cTn[@nodeType='mainSeq']//p:cmd/@cmd") == ["playFrom(0.0)"]
    assert find("//p:cTn[@nodeType='mainSeq']//p:cTn/@nodeType") == ["afterEffect"], "nothing waits for a click"
    assert find("//p:cTn[@nodeType='interactiveSeq'][p:stCondLst/*/@evt='onClick']//p:cmd/@cmd") == ["togglePause"]
    assert find("//p:cmd[@cmd='playFrom(0.0)']//p:cTn/@dur") == ["1200"], "12 frames at 10 a second, in milliseconds"
    assert find("//p:video//p:cond/@delay") == ["indefinite"]
    assert find("//p:cTn/@id") == [str(number) for number in range(1, 13)]
    assert find("//p:video//p:cTn/@repeatCount") == (["indefinite"] if loop else [])
    assert set(find("//p:spTgt/@spid")) == {str(video.shape_id)}
    assert len(deck.element.xpath("p:notesMasterIdLst/p:notesMasterId")) == 1


@pytest.mark.parametrize("loop", [True, False])
def test_a_gif_takes_the_place_of_the_video(out, loop):
    write([numbered_clip()], out, embed="GIF", loop=loop)
    gif = Image.open(media(out, ".gif")[0])
    assert (gif.n_frames, gif.info.get("loop")) == (12, 0 if loop else None)
    assert media(out, ".mp4") == []


@pytest.mark.parametrize("embed", ["mp4", "gif"])
def test_users_text_stays_text(out, embed):
    text = AWKWARD + UNPRINTABLE
    write([numbered_clip(2, title=text, description=text, notes=f"{text}\r\nCost: 1")], out, embed=embed)
    (slide,) = Presentation(out).slides
    assert slide.element.xpath("//p:pic//p:cNvPr/@descr") == [AWKWARD]
    assert slide.notes_slide.notes_text_frame.text == f"{AWKWARD}\nCost: 1"
    write([lecture([text] * 3, title=text)], out, embed=embed)
    deck = Presentation(out)
    assert [shape.text for slide in deck.slides for shape in slide.placeholders] == [AWKWARD] * 6
    assert sections_of(deck) == [(AWKWARD, [256, 257, 258])]


def test_neighbours_share_their_section_and_a_scene_without_one_is_its_own(out):
    sections = ["Regression", "Regression", None, AWKWARD + UNPRINTABLE, "Regression"]
    write([numbered_clip(2, section=section) for section in sections], out)
    expected = [("Regression", [256, 257]), ("A fit", [258]), (AWKWARD, [259]), ("Regression", [260])]
    assert sections_of(Presentation(out)) == expected


def sections_of(deck):
    found = deck.element.xpath("p:extLst/p:ext/*[local-name()='sectionLst']/*")
    return [(section.get("name"), [int(slide.get("id")) for slide in section[0]]) for section in found]


def test_a_beat_is_a_slide_that_plays_once_from_where_the_last_one_rested(out):
    write(lecture(), out)
    deck = Presentation(out)
    first, still, last = (slide.shapes[-1] for slide in deck.slides)
    played = []
    for video in media(out, ".mp4"):
        with av.open(video) as container:
            played.append([number_in(frame.to_image()) for frame in container.decode(video=0)])
    assert played == [[0, 1, 2, 3, 3, 3], [3, 9, 10, 11, 11, 11]]
    lengths = [slide.element.xpath("//p:cmd[@cmd='playFrom(0.0)']//p:cTn/@dur") for slide in deck.slides]
    assert lengths == [["600"], [], ["600"]]
    images = [first.poster_frame, still.image, last.poster_frame]
    assert [number_in(Image.open(io.BytesIO(image.blob))) for image in images] == [0, 3, 3]
    assert len({(shape.left, shape.top, shape.width, shape.height) for shape in (first, still, last)}) == 1
    assert sections_of(deck) == []
    for slide, text in zip(deck.slides, ["One", "Two", "Three"], strict=True):
        assert_tidy(deck, slide)
        assert [shape.text for shape in slide.placeholders] == ["A fit", text]
        assert slide.element.xpath("//@descr") == [f"Alt {text}"]
        assert slide.notes_slide.notes_text_frame.text == f"Say {text}"
        assert slide.element.xpath("//@repeatCount") == []


@pytest.mark.parametrize(("background", "light_text"), [((20, 20, 60), True), ((250, 240, 200), False)])
def test_a_new_decks_text_stands_out_from_the_scenes_background(out, background, light_text):
    write(lecture(background=background), out)
    for slide in Presentation(out).slides:
        assert tuple(slide.background.fill.fore_color.rgb) == background
        assert slide.element.xpath("//a:rPr//a:schemeClr/@val") == (["bg1", "bg1"] if light_text else [])


def without_blank_layout(deck):
    for layout in list(deck.slide_layouts)[1:]:
        deck.slide_layouts.remove(layout)


def with_sound(deck):
    deck.slides[0].shapes.add_movie(io.BytesIO(b"sound"), 0, 0, 9, 9, mime_type="audio/mpeg")


def without_notes_box(deck):
    for shape in list(deck.notes_master.placeholders):
        shape.element.getparent().remove(shape.element)


def without_titles(deck):
    for design in (deck.slide_master, *deck.slide_layouts):
        for shape in list(design.placeholders):
            shape.element.getparent().remove(shape.element)


def with_a_logo(deck):
    logo = deck.slides[0].shapes.add_shape(1, 0, deck.slide_height - Pt(40), Pt(90), Pt(40))
    deck.slide_master.shapes.element.append(logo.element)


def with_layouts_reversed_and_untyped(deck):
    listing = deck.slide_master.element.sldLayoutIdLst
    listing[:] = listing[::-1]
    for layout in deck.slide_layouts:
        del layout.element.attrib["type"]


@pytest.mark.parametrize("change", [lambda deck: None, with_a_logo, with_layouts_reversed_and_untyped])
def test_slides_inherit_from_the_decks_own_layouts(tmp_path, out, change):
    write([lecture(), numbered_clip(2)], out, deck=own_deck(tmp_path / "mine.pptx", change))
    deck = Presentation(out)
    _, *added = deck.slides
    assert [slide.slide_layout.name for slide in added] == [*["Title and Content"] * 3, "Title Only"]
    assert sections_of(deck) == [("Default Section", [256]), ("A fit", [257, 258, 259]), ("A fit", [260])]
    for slide in added:
        assert slide.shapes.title.element.xpath(".//a:xfrm | .//a:rPr/@*") == []
        assert slide.element.xpath("//p:bg | //a:solidFill") == []
        lowest = max(shape.top + shape.height for shape in slide.shapes)
        assert change is not with_a_logo or lowest <= deck.slide_height - Pt(40)


@pytest.mark.parametrize(
    "change", [lambda deck: None, without_blank_layout, without_titles, with_sound, without_notes_box]
)
def test_slides_join_a_copy_of_the_users_deck_at_its_size(tmp_path, out, change):
    mine = own_deck(tmp_path / "mine.pptx", change)
    before = mine.read_bytes()
    write([numbered_clip(2), lecture(["One", "", "Three"])], out, deck=mine)
    assert mine.read_bytes() == before
    deck = Presentation(out)
    first, added, *beats = deck.slides
    assert first.shapes.title.text == "Mine"
    assert added.shapes[-1].width > 0.9 * deck.slide_width == 0.9 * 9_144_000
    assert [len(slide.shapes) for slide in beats] == [3, 2, 3]
    for slide in (added, *beats):
        assert_tidy(deck, slide)
    assert added.notes_slide.notes_text_frame.text == "Rate: 0.01\nCost: 0.5"


def test_a_new_slide_joins_the_last_section(tmp_path, out):
    sections = """<extLst xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"><ext uri="sections">
        <sectionLst xmlns="http://schemas.microsoft.com/office/powerpoint/2010/main">
        <section name="One"><sldIdLst><sldId id="256"/></sldIdLst></section></sectionLst></ext></extLst>"""
    mine = own_deck(tmp_path / "mine.pptx", lambda deck: deck.element.append(parse_xml(sections)))
    write(numbered_clip(2), out, deck=mine)
    assert Presentation(out).element.xpath("//*[@name='One']//@id") == ["256", "257"]


def test_bad_requests_are_refused_in_one_line(tmp_path, out):
    mine = own_deck(tmp_path / "mine.pptx")
    (tmp_path / "cut.pptx").write_bytes(mine.read_bytes()[:5000])
    with zipfile.ZipFile(tmp_path / "other.pptx", "w") as other:
        other.writestr("notes.txt", "not a deck")
    for options, cause in [
        ({"deck": tmp_path / "absent.pptx"}, "There is no deck .*absent.pptx"),
        ({"deck": tmp_path}, "There is no deck"),
        ({"deck": tmp_path / "cut.pptx"}, "cut.pptx is damaged"),
        ({"deck": tmp_path / "other.pptx"}, "other.pptx is damaged"),
        ({"embed": "webp"}, "mp4, gif"),
    ]:
        with pytest.raises(GdvizError, match=cause):
            write([numbered_clip(2)], out, **options)
    with pytest.raises(GdvizError, match="takes a list of scenes"):
        gdviz.save_deck([], out)
    with pytest.raises(GdvizError, match="another name"):
        write([numbered_clip(2)], mine, deck=mine)
    assert not out.exists()


@pytest.mark.slow
def test_libreoffice_shows_each_slides_poster_and_keeps_long_text_in_its_box(tmp_path, out):
    soffice, pdftoppm, pdftotext = require("soffice"), require("pdftoppm"), require("pdftotext")
    write([numbered_clip(6, title=AWKWARD, notes=AWKWARD)], tmp_path / "first.pptx")
    write([lecture(["Go", "Wordy " * 25, "Wordy " * 120], title="Heading " * 15)], out, deck=tmp_path / "first.pptx")
    # LibreOffice would shrink the text by itself, which PowerPoint does not.
    deck = Presentation(out)
    for shape in (shape for slide in deck.slides for shape in slide.placeholders):
        shape.text_frame.auto_size = MSO_AUTO_SIZE.NONE
    deck.save(out)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run([soffice, profile, "--headless", "--convert-to", "pdf", out], cwd=tmp_path, check=True, timeout=300)
    subprocess.run([pdftoppm, "-r", "72", "-png", "out.pdf", "page"], cwd=tmp_path, check=True)
    numbers = []
    for slide, page in zip(deck.slides, sorted(tmp_path.glob("page-*.png")), strict=True):
        shape = slide.shapes[-1]
        corners = shape.left, shape.top, shape.left + shape.width, shape.top + shape.height
        numbers.append(number_in(Image.open(page).crop([corner / Pt(1) for corner in corners])))
    assert numbers == [5, 0, 3, 3]

    words = subprocess.check_output([pdftotext, "-f", "4", "-bbox", "out.pdf", "-"], cwd=tmp_path, text=True)
    for shape in deck.slides[3].placeholders:
        edges = re.findall(rf'yMin="(.*?)" xMax=".*?" yMax="(.*?)">{shape.text.split()[0]}<', words)
        assert len(edges) == len(shape.text.split())
        assert all(shape.top <= Pt(float(edge)) <= shape.top + shape.height for pair in edges for edge in pair)
