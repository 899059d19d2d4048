"""What a run knows of its cost away from its path."""

from gdviz.maths.costs import CostFunction, interpolated
from gdviz.maths.objective import Objective
from gdviz.run.excerpt import Excerpt
from gdviz.run.memo import per_run
from gdviz.run.run import Run


@per_run
def objective_of(run: Run) -> Objective | None:
    if isinstance(run, Excerpt):
        return objective_of(run.whole)
    return None if run.loss is None else Objective(run.known_model, run.loss, run.known_data, run.scaling_used)


def full_cost(run: Run) -> CostFunction | None:
    """The cost at any parameters, where the run knows it."""
    surface = run.surface
    if surface is not None:
        return None if surface.plane else interpolated(surface.axes, surface.values)
    return run.function or objective_of(run)
