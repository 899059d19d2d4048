"""Full batch, mini-batch and per sample at one rate, on a clock of examples seen."""

from gdviz.lessons.datasets import study_hours
from gdviz.lessons.points import Points, Script, number


def script(own: Points | None) -> Script:
    data = (own or study_hours()).at_most(60)
    rows, rate = len(data.y), round(0.035 * data.facts("standard")["stability_limit"], 3)
    size = max(2, rows // 8)
    runs = data.fit(lr=rate, batch_size=[size, 1, rows], epochs=5, shuffle=True)
    mini, single, full = (
        number(run.cost[run.steps.searchsorted(-(-rows // batch))])
        for run, batch in zip(runs, (size, 1, rows), strict=True)
    )
    counts = {"rows": rows, "size": size, "updates": -(-rows // size)}
    return {
        "runs": runs,
        "title": "Batch size",
        "clock": "examples",
        "captions": [
            (0, "An update uses the {size} ringed points, or just 1. Full batch waits for all {rows}", counts),
            (rows // 4, "In one pass, full batch makes 1 update; the others make {updates} and {rows}", counts),
            (
                rows,
                "After one pass: cost {full} full, {mini} in batches, {single} per sample",
                {"full": full, "mini": mini, "single": single},
            ),
            (2 * rows, "At one rate, small batches get there on fewer examples, but never stand still"),
        ],
    }
