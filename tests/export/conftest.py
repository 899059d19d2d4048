import pytest
from browsers import BROWSERS, Browser
from numbered_clips import numbered_clip, write
from players import lecture

DECK = """<!doctype html><iframe src="beats.html" width="660" height="404"></iframe><script>
var keys = [];
addEventListener("message", (event) => keys.push(...JSON.parse(event.data).args));
</script>"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    write(lecture(), folder / "beats.html", loop=False)
    # Here no beat ends, and no hold, while a test is patient.
    write(lecture(fps=0.05), folder / "slow.html")
    first = lecture(title="The cost, at first", name="cost", section="Regression")
    dark = lecture(
        title="Momentum", section="Tuning", background=(16, 20, 24), steps=["Trainingsschritt Nummer 17.000"] * 30
    )
    write([first, numbered_clip(title="Plain", fps=0.05, section="Regression"), dark], folder / "course.html")
    (folder / "deck.html").write_text(DECK)
    return folder


@pytest.fixture(scope="module", params=[*BROWSERS, "webkit"])
def browser(request):
    with Browser(request.param) as browser:
        yield browser
