"""Saying what a page opens with. It trains afresh, so that may differ from a run that its controls cannot set."""

from dataclasses import replace

from gdviz.analysis.describe import sentence, settings_of, terminal_text
from gdviz.base.words import Words
from gdviz.lab.opening import Opening
from gdviz.lab.views import SurfaceView, suitable_rate
from gdviz.maths.optimizers import OPTIMIZERS
from gdviz.maths.schedules import SCHEDULES
from gdviz.run.run import Run
from gdviz.run.settings import Settings


def opening_text(opening: Opening, view: SurfaceView, rows: int) -> str:
    run, config = opening.run, OPTIMIZERS[opening.optimizer]().config
    if "momentum" in config:
        config["momentum"] = opening.momentum
    settings = Settings(
        opening.optimizer,
        opening.lr or suitable_rate(opening, view),
        config,
        SCHEDULES[opening.schedule].title,
        opening.batch_size or rows or None,
        seed=0,
    )
    first = Run(run.steps[:1], {"theta": run.thetas[:1]}, run.cost[:1], settings=settings)
    if run.function is None:
        first = replace(first, data=run.data, scaling=run.scaling, model=run.model, loss=run.loss, penalty=run.penalty)
    unit = "epoch" if opening.hidden else "step"
    text = f"The page opens with: {sentence(settings_of(first, Words()))}, {opening.steps:,} {unit}s."
    if run.function is None:
        count = len((opening.source.points or opening.data).y)
        text += f"\n  It contains {f'all {rows}' if count == rows else f'a sample: {count} of {rows:,}'} points."
        if opening.source.test:
            text += f" Of those, {count - len(opening.data.y)} are held back for testing."
        elif run.known_data.test_y is not None:
            text += " The run's test data is left out."
    return terminal_text(text)
