import io
import subprocess
import weakref
import zipfile

import av
import pytest
from numbered_clips import AWKWARD, UNPRINTABLE, number_in, numbered_clip
from PIL import Image
from pptx import Presentation
from pptx.oxml import parse_xml
from programs import require

from gdviz.base.errors import GdvizError
from gdviz.export import SaveOptions
from gdviz.export.clip import play
from gdviz.export.pptx import deck_writer


def write_pptx(clips, path, **options):
    with deck_writer(path, SaveOptions(**options)) as slide_writer:
        for clip in clips:
            play(clip, slide_writer(clip))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.pptx"


def media(path, suffix):
    with zipfile.ZipFile(path) as package:
        names = [name for name in package.namelist() if name.startswith("ppt/media/") and name.endswith(suffix)]
        return [io.BytesIO(package.read(name)) for name in names]


def own_deck(path, change=lambda deck: None):
    """A 4:3 deck of one slide."""
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Mine"
    change(deck)
    deck.save(path)
    return path


@pytest.mark.parametrize("loop", [True, False])
def test_a_video_fills_a_wide_slide_and_starts_by_itself(out, loop):
    write_pptx([numbered_clip()], out, loop=loop)
    deck = Presentation(out)
    (slide,) = deck.slides
    (video,) = slide.shapes
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert (video.left, video.top, video.width, video.height) == (0, 0, deck.slide_width, deck.slide_height)
    assert number_in(Image.open(io.BytesIO(video.poster_frame.blob))) == 11
    with av.open(media(out, ".mp4")[0]) as container:
        assert [number_in(frame.to_image()) for frame in container.decode(video=0)] == list(range(12))

    find = slide.element.xpath
    assert find("//p:cTn[@nodeType='mainSeq']//p:cmd/@cmd") == ["playFrom(0.0)"]
    assert find("//p:video//p:cond/@delay") == ["0"]
    assert find("//p:video//p:cTn/@repeatCount") == (["indefinite"] if loop else [])
    assert set(find("//p:spTgt/@spid")) == {str(video.shape_id)}
    assert len(deck.element.xpath("p:notesMasterIdLst/p:notesMasterId")) == 1


@pytest.mark.parametrize("loop", [True, False])
def test_a_gif_takes_the_place_of_the_video(out, loop):
    write_pptx([numbered_clip()], out, embed="GIF", loop=loop)
    gif = Image.open(media(out, ".gif")[0])
    assert (gif.n_frames, gif.info.get("loop")) == (12, 0 if loop else None)
    assert media(out, ".mp4") == []


@pytest.mark.parametrize("embed", ["mp4", "gif"])
def test_users_text_stays_text(out, embed):
    text = AWKWARD + UNPRINTABLE
    write_pptx([numbered_clip(2, title=text, description=text, notes=f"{text}\r\nCost: 1")], out, embed=embed)
    (slide,) = Presentation(out).slides
    assert slide.element.xpath("//p:pic//p:cNvPr/@descr") == [AWKWARD]
    assert slide.notes_slide.notes_text_frame.text == f"{AWKWARD}\nCost: 1"


def test_a_course_does_not_keep_its_clips_in_memory(out):
    made = []

    def clips():
        for number in range(4):
            assert all(earlier() is None for earlier in made[:-1])
            clip = numbered_clip(2 + number, title=f"Lesson {number}")
            made.append(weakref.ref(clip))
            yield clip

    write_pptx(clips(), out)
    assert [slide.name for slide in Presentation(out).slides] == [f"Lesson {number}" for number in range(4)]
    assert len(media(out, ".mp4")) == 4


def without_blank_layout(deck):
    for layout in list(deck.slide_layouts)[1:]:
        deck.slide_layouts.remove(layout)


def with_sound(deck):
    deck.slides[0].shapes.add_movie(io.BytesIO(b"sound"), 0, 0, 9, 9, mime_type="audio/mpeg")


def without_notes_box(deck):
    for shape in list(deck.notes_master.placeholders):
        shape.element.getparent().remove(shape.element)


@pytest.mark.parametrize("change", [lambda deck: None, without_blank_layout, with_sound, without_notes_box])
def test_slides_join_a_copy_of_the_users_deck_at_its_size(tmp_path, out, change):
    mine = own_deck(tmp_path / "mine.pptx", change)
    before = mine.read_bytes()
    write_pptx([numbered_clip(2)], out, deck=mine)
    assert mine.read_bytes() == before
    first, added = Presentation(out).slides
    assert first.shapes.title.text == "Mine"
    (video,) = added.shapes
    assert (video.left, video.top, video.width, video.height) == (0, 857_250, 9_144_000, 5_143_500)
    assert added.notes_slide.notes_text_frame.text == "Rate: 0.01\nCost: 0.5"


def test_a_new_slide_joins_the_last_section(tmp_path, out):
    sections = """<extLst xmlns="http://schemas.openxmlformats.org/presentationml/2006/main"><ext uri="sections">
        <sectionLst xmlns="http://schemas.microsoft.com/office/powerpoint/2010/main">
        <section name="One"><sldIdLst><sldId id="256"/></sldIdLst></section></sectionLst></ext></extLst>"""
    mine = own_deck(tmp_path / "mine.pptx", lambda deck: deck.element.append(parse_xml(sections)))
    write_pptx([numbered_clip(2)], out, deck=mine)
    assert Presentation(out).element.xpath("//*[@name='One']//@id") == ["256", "257"]


def test_bad_requests_are_refused_in_one_line(tmp_path, out):
    mine = own_deck(tmp_path / "mine.pptx")
    (tmp_path / "cut.pptx").write_bytes(mine.read_bytes()[:5000])
    with zipfile.ZipFile(tmp_path / "other.pptx", "w") as other:
        other.writestr("notes.txt", "not a deck")
    for options, cause in [
        ({"deck": tmp_path / "absent.pptx"}, "Cannot read the deck .*absent.pptx"),
        ({"deck": tmp_path}, "Cannot read the deck"),
        ({"deck": tmp_path / "cut.pptx"}, "cut.pptx is damaged"),
        ({"deck": tmp_path / "other.pptx"}, "other.pptx is damaged"),
        ({"embed": "webp"}, "mp4, gif"),
    ]:
        with pytest.raises(GdvizError, match=cause):
            write_pptx([numbered_clip(2)], out, **options)
    with pytest.raises(GdvizError, match="no scenes"):
        write_pptx([], out)
    with pytest.raises(GdvizError, match="another name"):
        write_pptx([numbered_clip(2)], mine, deck=mine)
    assert not out.exists()


def test_libreoffice_shows_each_slides_poster(tmp_path, out):
    soffice, pdftoppm = require("soffice"), require("pdftoppm")
    write_pptx([numbered_clip(6)], tmp_path / "first.pptx")
    write_pptx([numbered_clip(11, title=AWKWARD, notes=AWKWARD)], out, deck=tmp_path / "first.pptx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run([soffice, profile, "--headless", "--convert-to", "pdf", out], cwd=tmp_path, check=True, timeout=300)
    subprocess.run([pdftoppm, "-r", "30", "-png", "out.pdf", "page"], cwd=tmp_path, check=True)
    assert [number_in(Image.open(page)) for page in sorted(tmp_path.glob("page-*.png"))] == [5, 10]
