"""How long the interactive page takes to redraw after a slider's move, for 200 points and 1,000 steps.

Prints a line for each browser and case: their names, and the median and the 95th percentile in milliseconds.
With `network`, it prints each browser's epochs and frames a second while 2-8-8-1 trains on 250 points in batches of 10.
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np

import gdviz

sys.path.append(str(Path(__file__).parents[1] / "support"))
from browsers import BROWSERS, Browser

MOVES = 90
# A frame's callbacks run before its style, layout and paint, and a message that is posted in one arrives after them.
SWEEP = """
const [selector, moves, done] = arguments;
const slider = document.querySelector(selector), channel = new MessageChannel(), times = [];
function move() {
  let began;
  requestAnimationFrame(() => { began = performance.now(); channel.port2.postMessage(null); });
  channel.port1.onmessage = () => {
    times.push(performance.now() - began);
    if (times.length < moves) setTimeout(move); else done(times);
  };
  slider.value = (times.length * 7) % (Number(slider.max) + 1);
  slider.dispatchEvent(new Event("input", {bubbles: true}));
}
move();
"""
# The first second is left out, since playing starts slowly enough to watch.
WATCH = """
const done = arguments[0];
const epoch = () => Number(document.querySelector("#numbers span").textContent.replace(/\\D/g, ""));
document.querySelector("#play").click();
setTimeout(() => {
  const began = performance.now(), first = epoch();
  let frames = 0;
  requestAnimationFrame(function count() {
    const seconds = (performance.now() - began) / 1000;
    frames++;
    if (seconds < 5) requestAnimationFrame(count); else done([(epoch() - first) / seconds, frames / seconds]);
  });
}, 1000);
"""


def cases():
    random = np.random.default_rng(5)
    x = random.uniform(0, 10, 200)
    y = 2 * x + 5 + random.normal(0, 2, 200)
    yield "squared", "#rate", gdviz.fit(x, y, epochs=1000, scale="none")
    yield "momentum", "#momentum", gdviz.fit(x, y, epochs=1000, scale="none", optimizer="momentum")
    yield "batches", "#batch-size", gdviz.fit(x, y, epochs=40, batch_size=8, optimizer="adam")
    yield "lasso", "#rate", gdviz.fit(x, y, epochs=1000, loss="huber", l1=0.1, optimizer="adam")
    yield "exponential", "#rate", gdviz.fit(x, y, epochs=1000, model="exponential")
    yield "logistic", "#rate", gdviz.fit(x, y > 15, epochs=1000, model="logistic")
    yield "log-cosh", "#rate", gdviz.fit(x, y, epochs=1000, loss="logcosh")


def network():
    x = np.random.default_rng(5).uniform(-5, 5, (250, 2))
    run = gdviz.fit(x, np.hypot(*x.T) < 3.5, model="mlp:8,8", batch_size=10, epochs=2000)
    with tempfile.TemporaryDirectory() as folder:
        page = gdviz.explore(run).save(Path(folder, "network.html"))
        for name in BROWSERS:
            with Browser(name) as browser:
                browser.open(page, size=(1280, 720))
                print(name, *np.round(browser.driver.execute_async_script(WATCH)))


def sliders():
    with tempfile.TemporaryDirectory() as folder:
        pages = [(name, slider, gdviz.explore(run).save(Path(folder, f"{name}.html"))) for name, slider, run in cases()]
        for browser_name in BROWSERS:
            browser = Browser(browser_name)
            with browser.driver:
                for name, slider, page in pages:
                    browser.open(page, size=(1280, 720))
                    browser.click("#more")
                    times = browser.driver.execute_async_script(SWEEP, slider, MOVES)
                    print(browser_name, name, *np.percentile(times, [50, 95]).round(1))


if __name__ == "__main__":
    logging.getLogger("gdviz").setLevel("ERROR")
    network() if "network" in sys.argv else sliders()
