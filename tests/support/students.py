"""A student at the interactive page. Places in a plot are worked out from its tick labels, as a reader would."""

import json
import re
from urllib.parse import unquote

import numpy as np
from browsers import PATIENCE, Browser, eventually
from looking import as_number
from selenium.common import JavascriptException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.wait import WebDriverWait

_TICKS = """
const box = document.querySelector(arguments[0] + " .area").getBoundingClientRect();
return [[box.left, box.top], [...document.querySelectorAll(arguments[0] + " .axes text")].map((tick) =>
  [tick.getAttribute("text-anchor"), +tick.getAttribute("x"), +tick.getAttribute("y"), tick.textContent])];
"""


class Student(Browser):
    def __init__(self, name, folder, **options):
        super().__init__(name, downloads=folder, **options)
        self.downloads, self.faults, self.requests = folder, [], []
        self._size = None
        if name == "webkit":
            return
        self.driver.script.add_javascript_error_handler(lambda error: self.faults.append(error.text))
        self.driver.network.add_event_handler("before_request_sent", self.requests.append)

    def open(self, path, address="", size=(1200, 700)):
        """Where only the address differs, the page is not loaded again: it follows the change, as for a pasted link."""
        if size != self._size:
            self.resize(*size)
        self._size = size
        if self.name == "webkit":
            # Its driver has no news of errors, so the page keeps them. One while it loads would leave it blank.
            self.driver.get(path.as_uri() + address)
            self.value("window.faults ??= []; onerror = (message) => void faults.push(message)")
            self.settle()
            return
        # Firefox's `get` does not always wait for a page whose address has a #.
        context = self.driver.current_window_handle
        self.driver.browsing_context.navigate(context=context, url=path.as_uri() + address, wait="complete")
        # Firefox may report that while the page before is still there, and then stops any script as that page goes.
        waiting = WebDriverWait(self.driver, PATIENCE, poll_frequency=0.02, ignored_exceptions=[JavascriptException])
        waiting.until(lambda _: self._has_loaded(path))

    def _has_loaded(self, path):
        self.settle()
        address, state = self.value("[location.href, document.readyState]")
        return state == "complete" and unquote(address.partition("#")[0]) == unquote(path.as_uri())

    def settle(self):
        """A change is drawn in the next frame, and a change of layout in the one after."""
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def click(self, selector):
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'nearest'})", self.find(selector))
        super().click(selector)
        self.settle()

    def type_into(self, selector, *keys):
        self.driver.execute_script("arguments[0].focus(); arguments[0].select?.()", self.find(selector))
        self.press(*keys)
        self.settle()

    def choose(self, value, menu="#optimizer"):
        self.find(f"{menu} [value='{value}']").click()
        self.settle()

    def sees(self, selector):
        return self.value(f"document.querySelector({selector!r}).checkVisibility({{visibilityProperty: true}})")

    def count(self, selector):
        return self.value(f"document.querySelectorAll({selector!r}).length")

    def numbers(self):
        """The readout: the step, each parameter, the costs, and any accuracies."""
        texts = self.value("[...document.querySelectorAll('#numbers > span')].map((each) => each.textContent)")
        return [as_number(text.split()[-1].removesuffix("%")) for text in texts]

    def rate(self):
        return float(self.find("#rate-value").get_property("value"))

    def run(self, **changes):
        """The thetas and the costs of the run on show, or of one with other settings."""
        descent = f"descentOf({{...state.setup, ...{json.dumps(changes)}}})"
        columns = self.value(
            f"((run) => run.train() && [...run.path, run.costs].map((values) => Array.from(values, String)))({descent})"
        )
        *thetas, costs = np.array(columns, float)
        return np.column_stack(thetas), costs

    def download(self):
        """Into the current folder, under the name that the page gives the file."""
        self.click("#download")
        eventually(lambda: any(file.stat().st_size for file in self.downloads.glob("*.csv")), "the points arrive")
        (file,) = self.downloads.glob("*.csv")
        return file.replace(file.name)

    def shortcut(self, selector, *keys):
        """The last key is pressed while the others are held."""
        self.driver.execute_script("arguments[0].focus()", self.find(selector))
        actions = ActionChains(self.driver)
        for key in keys:
            actions.key_down(key)
        for key in reversed(keys):
            actions.key_up(key)
        actions.perform()
        self.settle()

    def middle(self, selector):
        box = self.value(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def scales(self, plot):
        """The plot's corner in the window, and each axis's pixels for a unit and at 0."""
        corner, ticks = self.driver.execute_script(_TICKS, plot)
        across = [(as_number(text), x) for anchor, x, _, text in ticks if anchor == "middle"]
        up = [(as_number(text), y) for anchor, _, y, text in ticks if anchor == "end"]
        return np.array(corner), *np.array([np.polyfit(*zip(*axis, strict=True), 1) for axis in (across, up)]).T

    def place(self, plot, values):
        corner, unit, zero = self.scales(plot)
        return corner + zero + unit * values

    def drawn(self, plot, selector):
        """The corners of a stroke, in the plot's own values."""
        _, unit, zero = self.scales(plot)
        pixels = re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", self.find(f"{plot} {selector}").get_dom_attribute("d"))
        return (np.array(pixels, float) - zero) / unit

    def drag(self, start, end, *, kind="mouse", release=True, rest=0):
        actions = ActionBuilder(self.driver, mouse=PointerInput(kind, kind), duration=0)
        actions.pointer_action.move_to_location(*np.round(start)).pointer_down().pause(rest)
        for share in (0.5, 1):
            actions.pointer_action.move_to_location(*np.round(start + share * np.subtract(end, start)))
        if release:
            actions.pointer_action.pointer_up()
        actions.perform()
        self.settle()

    def let_go(self):
        ActionBuilder(self.driver).clear_actions()
        self.settle()

    def click_at(self, place, times=1, kind="mouse"):
        actions = ActionBuilder(self.driver, mouse=PointerInput(kind, kind), duration=0)
        actions.pointer_action.move_to_location(*np.round(place))
        for _ in range(times):
            actions.pointer_action.click()
        actions.perform()
        self.settle()

    def check_faults(self):
        """No script has failed, and nothing was asked of a network."""
        if self.name == "webkit":
            requested = "performance.getEntriesByType('resource').map(({name}) => name)"
            self.faults += self.value(f"[...(window.faults?.splice(0) ?? []), ...{requested}]")
        urls = re.findall(r"'url': '(?!file:|data:|blob:|about:)[^']*", str(self.requests))
        faults, self.faults[:], self.requests[:] = [*self.faults, *urls], [], []
        assert not faults
