"""Chromium and Firefox as Debian builds them, driven alike. Playwright cannot drive a Firefox that is not its own."""

import io
import os
import shutil
import time

from PIL import Image
from programs import require
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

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


BROWSERS = {"chromium": _chromium, "firefox": _firefox}


class Browser:
    def __init__(self, name, *, reduced_motion=False, downloads=None):
        self.driver = BROWSERS[name](reduced_motion, downloads)

    def open(self, path, address="", size=(700, 440)):
        self.driver.get("about:blank")
        self.resize(*size)
        self.driver.get(path.as_uri() + address)

    def resize(self, width, height):
        """The page itself, which can be narrower than any window."""
        context = self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=context, viewport={"width": width, "height": height})

    def value(self, expression):
        """In the page's own scope, which has the player's variables."""
        return self.driver.execute_script("return window.eval(arguments[0])", expression)

    def wait(self, expression):
        eventually(lambda: self.value(expression), expression)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        return self.find(selector).get_property("textContent")

    def click(self, selector):
        ActionChains(self.driver, duration=0).click(self.find(selector)).perform()

    def press(self, *keys, shift=False):
        actions = ActionChains(self.driver)
        if shift:
            actions.key_down(Keys.SHIFT).send_keys(*keys).key_up(Keys.SHIFT).perform()
        else:
            actions.send_keys(*keys).perform()

    def picture(self, selector="#stage"):
        return Image.open(io.BytesIO(self.find(selector).screenshot_as_png))


def eventually(holds, complaint):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, f"Never true: {complaint}"
        time.sleep(0.02)
