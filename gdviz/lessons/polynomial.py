"""A parabola through a thrown ball's heights, d = d0 + v t + a t² / 2, gives its acceleration."""

from gdviz.lessons.datasets import thrown_ball
from gdviz.lessons.points import Points, Script, number


def script(own: Points | None) -> Script:
    run = (own or thrown_ball()).fit(model="poly:2")
    bend = run.params["W"][-1, 1]
    values = {"bend": number(bend), "twice": number(2 * bend)}
    opening = "A thrown ball's height is d₀ + v t + a t² / 2, so give the model x² as well as x"
    ending = "The acceleration is 2 × ({bend}) = {twice} m/s². Gravity's is −9.81"
    if own:
        opening = "Give the model x² as well as x, and the line can bend"
        ending = "The weight of x² is {bend}, so the slope changes by {twice} for each unit of x"
    return {
        "runs": run,
        "title": "Fitting a parabola",
        "panels": "fit,cost",
        "trail": True,
        "captions": [
            (0, opening),
            (5, "Descent works as before, now on three parameters"),
            (run.steps[-1], ending, values),
        ],
    }
