"""Chromium, Firefox and WebKit as Debian builds them, driven alike. Playwright can drive only the first of these."""

import io
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from PIL import Image
from programs import require
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

PATIENCE = 30
QUIET = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def _chromium(reduced_motion, downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = require("chromium"), True
    motion = "--force-prefers-reduced-motion" if reduced_motion else "--force-prefers-no-reduced-motion"
    for argument in ("--headless", motion, *QUIET):
        options.add_argument(argument)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    if downloads:
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(require("chromedriver")))


def _firefox(reduced_motion, downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = shutil.which("firefox-esr") or require("firefox"), True
    options.add_argument("-headless")
    options.set_preference("ui.prefersReducedMotion", int(reduced_motion))
    # The driver would let files share an origin, which a user's Firefox does not.
    options.set_preference("security.fileuri.strict_origin_policy", True)
    if downloads:
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(require("geckodriver")))


@contextmanager
def _webkit(reduced_motion):
    """WebKitGTK has no headless mode, so it gets a screen of its own. It takes reduced motion from GTK's settings."""
    driver, xvfb = require("WebKitWebDriver"), [require("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x1100x24"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*xvfb, "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as screen,
    ):
        try:
            Path(folder, "gtk-3.0").mkdir()
            Path(folder, "gtk-3.0/settings.ini").write_text(
                f"[Settings]\ngtk-enable-animations={int(not reduced_motion)}"
            )
            own = {"DISPLAY": f":{screen.stdout.readline().strip()}", "GDK_BACKEND": "x11", "XDG_CONFIG_HOME": folder}
            with webdriver.WebKitGTK(service=webdriver.WebKitGTKService(driver, env=os.environ | own)) as browser:
                browser.command_executor.client_config.timeout = 2 * PATIENCE
                yield browser
        finally:
            screen.terminate()


BROWSERS = {"chromium": _chromium, "firefox": _firefox}
"""WebKit's driver lacks what these have: touch, a phone's width, and news of errors and requests."""


class Browser:
    def __init__(self, name, *, reduced_motion=False, downloads=None):
        self.name, self._running = name, ExitStack()
        started = _webkit(reduced_motion) if name == "webkit" else BROWSERS[name](reduced_motion, downloads)
        self.driver = self._running.enter_context(started)
        self._toolbar = self.value("outerHeight - innerHeight")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._running.close()

    def open(self, path, address="", size=(700, 440)):
        self.driver.get("about:blank")
        self.resize(*size)
        self.driver.get(path.as_uri() + address)

    def resize(self, width, height):
        """The page itself, which can be narrower than any window. In WebKit it cannot, and needs 450 pixels."""
        if self.name == "webkit":
            self.driver.set_window_size(width, height + self._toolbar)
        else:
            context = self.driver.current_window_handle
            self.driver.browsing_context.set_viewport(context=context, viewport={"width": width, "height": height})
        self.wait(f"innerWidth === {width} && innerHeight === {height}")

    def value(self, expression):
        """In the page's own scope, which has the player's variables."""
        return self.driver.execute_script("return window.eval(arguments[0])", expression)

    def wait(self, expression):
        eventually(lambda: self.value(expression), expression)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def box(self, selector):
        return self.value(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")

    def text(self, selector):
        return self.find(selector).get_property("textContent")

    def click(self, selector):
        ActionChains(self.driver, duration=0).click(self.find(selector)).perform()

    def tap(self, selector):
        """With the wobble of a real finger."""
        finger = ActionBuilder(self.driver, mouse=PointerInput("touch", "finger"), duration=0)
        finger.pointer_action.move_to(self.find(selector)).pointer_down().move_by(1, 1).pointer_up()
        finger.perform()

    def press(self, *keys, shift=False):
        actions = ActionChains(self.driver)
        if shift:
            actions.key_down(Keys.SHIFT).send_keys(*keys).key_up(Keys.SHIFT).perform()
        else:
            actions.send_keys(*keys).perform()

    def picture(self, selector="#stage"):
        """It is cut from the whole window's, because WebKit's picture of one element can lack its top."""
        box = self.box(selector)
        window = Image.open(io.BytesIO(self.driver.get_screenshot_as_png()))
        return window.crop([round(box[side]) for side in ("left", "top", "right", "bottom")])


def eventually(holds, complaint):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, f"Never true: {complaint}"
        time.sleep(0.02)
