"""For each lesson: every caption that it can show, and what must be true of its runs when it does.

A claim takes the caption's beat, and gives a truth value or a tuple of them.
"""

from itertools import pairwise

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import expit, log_softmax
from told import falls, near, running_mean, settled_at, standardized, step_lengths, steps_as

import gdviz

ASKS = None
"""For a caption that only asks, or proposes what to try."""


def cost(told):
    (run,) = told.runs
    mse, (W, b) = told.mse(run), run.thetas.T
    return {
        "Here are some points. How can we tell whether a line fits them well?": ASKS,
        "{x} is standardized: it counts standard deviations from its mean": lambda _: near(
            [told.x.mean(), told.x.std()], [0, 1]
        ),
        "Start with a guess: the line {y} = {Wx_b}": lambda beat: (run.model == "linear", beat.step == 0),
        "Square the gaps. Their mean is the cost, or mean squared error (MSE): {cost}": lambda beat: (
            beat.quotes(cost=mse[beat.step]),
            near(run.cost, mse),
        ),
        "The weight {W} tilts the line. What will the cost do as {W} keeps growing?": lambda beat: (
            W[beat.step + 1] > W[beat.step]
        ),
        "It falls at first. Too far, and the squares grow again": lambda beat: (
            falls(-W[beat.played]),
            mse[beat.start] > mse[beat.played].min() < mse[beat.step],
        ),
        "So go back to the bottom of the curve, where {W} is best": lambda beat: (
            abs(W[beat.step] - told.slope) < 1e-6 * told.y.std()
        ),
        "The bias {b} slides the line up and down: past its best, and back": lambda beat: (
            np.ptp(W[beat.played]) == 0,
            b[beat.start] < told.y.mean() < b[beat.played].max() > b[beat.step],
        ),
        "No line has a smaller cost than this one: {cost}": lambda beat: (
            beat.quotes(cost=told.least),
            near(mse[beat.step], told.least),
        ),
        "This line goes through every point, so no gap is left": lambda beat: near(told.sums(run)[beat.step], told.y),
    }


def descent(told):
    (run,) = told.runs
    mse, slopes = told.mse(run), np.linalg.norm(told.gradients(run), axis=1)
    return {
        "Here is the data. Which straight line fits it best?": lambda _: (
            told.table is None or np.array_equal(told.y, told.table[1])
        ),
        "The line moves with the point, but this step is too long": lambda _: mse[1] >= mse[0],
        "Now the cost does not fall": lambda beat: mse[beat.step] >= mse[beat.start],
        "Descent goes on": lambda beat: beat.step > beat.start,
        "The lowest point is the best line. After {step} steps, this one costs {cost}": lambda beat: beat.quotes(
            step=beat.step, cost=mse[beat.step]
        ),
        "Start with any line. This one costs {cost}": lambda beat: beat.quotes(cost=mse[beat.step]),
        "Each line is one point on a map of the cost: {W} across, {b} up": lambda _: run.names == ["W", "b"],
        "If the point takes a step downhill, what happens to the line?": ASKS,
        "The line moves with the point, towards the data": lambda beat: mse[beat.step] < mse[beat.start],
        "Step after step, the cost falls": lambda beat: falls(mse[beat.played]),
        "As the ground flattens, the steps get shorter": lambda beat: (
            falls(slopes[beat.played]),
            falls(step_lengths(run)[beat.played]),
        ),
        "The lowest point is the best line, and it costs about {cost}": lambda beat: (
            beat.quotes(cost=mse[beat.step]),
            near(mse[beat.step], told.least, 0.01),
        ),
        "The lowest point is the best line. At a cost of {cost}, this one is nearly there": lambda beat: (
            beat.quotes(cost=mse[beat.step]),
            0.01 * told.least < mse[beat.step] - told.least < 1e-4 * mse[0],
        ),
    }


def one_step(told):
    (run,) = told.runs
    gradients, moves, lengths = told.gradients(run), np.diff(run.thetas, axis=0), step_lengths(run)
    slopes, off_best = gradients[:, 0], np.abs(run.thetas[:, 1] - told.y.mean())
    return {
        "The arrow, the negative gradient, points downhill. How is it worked out?": lambda beat: (
            near(run.updates.gradient[beat.step], gradients[beat.step]),
            told.mse(run)[beat.step + 1] < told.mse(run)[beat.step],
        ),
        "Hold {b} still, and plot the cost against {W}, with a line that just touches it": ASKS,
        "The tangent's slope, {slope}, is the gradient's {W} part": lambda beat: beat.quotes(slope=slopes[beat.step]),
        "Step against it: take the learning rate, {rate}, times ({slope}) away from {W}": lambda beat: beat.quotes(
            slope=slopes[beat.step], rate=-moves[beat.step, 0] / slopes[beat.step]
        ),
        "Will the step after this one be longer, or shorter?": ASKS,
        "{b} takes its own step too, so the curve shifts as {W} moves": lambda beat: falls(off_best[beat.played]),
        "The slope has eased to {slope}, so the next step is shorter": lambda beat: (
            beat.quotes(slope=slopes[beat.step]),
            abs(slopes[beat.step]) < abs(slopes[beat.step - 1]),
            lengths[beat.step] < lengths[beat.step - 1],
        ),
        "The slope is now {slope}, so the next step is hardly shorter, if at all": lambda beat: (
            beat.quotes(slope=slopes[beat.step]),
            abs(slopes[1]) > 0.99 * abs(slopes[0]),
        ),
        "Repeat: find the slope, and step against it": lambda _: steps_as("sgd", run, gradients),
        "After {step} steps the slope is {slope}, and the cost is {cost}": lambda beat: (
            beat.number("step") == beat.step == 4,
            beat.quotes(slope=slopes[4], cost=told.mse(run)[4]),
        ),
    }


def debugging(told):
    sick, cured = told.runs
    mse, true_steps, steps = told.mse(sick), -0.1 * told.gradients(sick)[:-1], np.diff(sick.thetas, axis=0)
    least = np.mean((told.best()(told.x) - told.y) ** 2)
    return {
        "This loop has a bug. Can you tell what it is?": ASKS,
        "The cost falls and levels off, as a healthy one does": lambda _: (falls(mse), mse[-2] < 1.01 * mse[-1]),
        "But it stops at {cost}, and the least is {least}. Is the rate to blame?": lambda beat: beat.quotes(
            told.no_cost, cost=mse[-1], least=least
        ),
        "Compare one step with the true gradient. Is it {W} or {b} that goes wrong?": ASKS,
        "{b} is right, but {W} takes the same step as {b}. What was left out?": lambda _: (
            near(steps[:, 1], true_steps[:, 1], 1e-4),
            near(steps[:, 0], steps[:, 1], 1e-4),
        ),
        "The gradient of {W} must multiply each error by its {x}": lambda _: near(
            told.gradients(sick)[0, 0], 2 * np.mean((told.sums(sick)[0] - told.y) * told.x)
        ),
        "Put {x} back in, and start again at the same rate": lambda _: (
            near(cured.thetas[0], sick.thetas[0]),
            near(np.diff(cured.thetas, axis=0), -0.1 * told.gradients(cured)[:-1], 1e-4),
        ),
        "Now the steps go straight downhill, to the best line": lambda _: (
            falls(told.mse(cured)),
            told.mse(cured)[-1] - least < 1e-3 * told.y.var(),
        ),
    }


def gradient(told):
    (run,) = told.runs
    row, mse, gradients = told.request.panels[0].example, told.mse(run), told.gradients(run)
    errors = told.sums(run)[0] - told.y
    slopes = 2 * errors * told.x

    def loss_with(change):
        return (errors[row] + change * told.x[row]) ** 2

    nudge = 1e-6 * abs(errors[row] / told.x[row])
    return {
        "The cost is the mean squared error, or MSE. How does it change with {W}?": lambda _: near(run.cost, mse),
        "Start with one example. The line predicts {Wx_b}": lambda _: run.model == "linear",
        "Its error is {error}, and its loss is the square. The MSE is the mean of all the losses": lambda beat: (
            beat.quotes(error=errors[row])
        ),
        "The chain rule multiplies the slopes on the way back to {W}: 2 × error, and then {x}": lambda _: near(
            slopes[row], (loss_with(nudge) - loss_with(-nudge)) / (2 * nudge)
        ),
        "The product is {slope}, so this example would like a larger {W}": lambda beat: (
            beat.quotes(slope=slopes[row]),
            loss_with(nudge) < loss_with(0),
        ),
        "The product is {slope}, so this example would like a smaller {W}": lambda beat: (
            beat.quotes(slope=slopes[row]),
            loss_with(-nudge) < loss_with(0),
        ),
        "The cost is the mean of the losses, so its gradient is the mean of theirs": lambda _: near(
            run.updates.gradient[0], [slopes.mean(), 2 * errors.mean()]
        ),
        "Step against that gradient. Will the cost fall?": lambda _: steps_as("sgd", run, gradients),
        "{W} and {b} move, and the line with them": lambda beat: (
            beat.step == 1,
            (run.thetas[1] != run.thetas[0]).all(),
        ),
        "One step took the cost from {first} to {cost}": lambda beat: (
            beat.quotes(first=mse[0], cost=mse[1]),
            mse[1] < mse[0],
        ),
    }


def backprop(told):
    (run,) = told.runs
    row = told.request.panels[0].example
    x, y = (told.data.x, told.y) if told.table is None else (standardized(told.data.x), standardized(told.y))

    def passes(step):
        """The hidden values, and each example's error."""
        W1, b1, W2, b2 = (values[step] for values in run.params.values())
        hidden = np.tanh(x @ W1 + b1)
        return hidden, (hidden @ W2 + b2)[:, 0] - y

    (hidden, errors), (_, errors_after) = passes(0), passes(1)
    last_deltas = 2 * errors[:, None]
    deltas = last_deltas * run.params["W2"][0].T * (1 - hidden**2)
    sums = [x.T @ deltas, deltas.sum(axis=0), hidden.T @ last_deltas, last_deltas.sum(axis=0)]
    mean, used = np.concatenate([each.ravel() for each in sums]) / len(y), run.updates.gradient[0]
    return {
        "A network with two hidden units, and one example. How should each weight change?": lambda _: (
            hidden.shape[1] == 2
        ),
        "Forward: each hidden unit takes a weighted sum, and bends it with tanh": lambda _: run.model == "mlp:2",
        "A weighted sum of the hidden units is the prediction": lambda _: near(run.cost[0], np.mean(errors**2)),
        "The loss is the squared error: {loss}": lambda beat: beat.quotes(loss=errors[row] ** 2),
        "Backward: a weight's gradient is the δ after it, times the value before it": lambda _: near(
            used[-3:], mean[-3:]
        ),
        "Each hidden unit gets its δ back along its weight, and the same rule applies": lambda _: near(
            used[:-3], mean[:-3]
        ),
        "Take one weight: average its gradient over the examples, and step against the mean": lambda _: steps_as(
            "sgd", run, np.array([mean, mean])
        ),
        "Every other weight and bias takes its own step in the same way": lambda beat: beat.step == 1,
        "The same example goes forward again. Its loss has fallen from {first} to {loss}": lambda beat: (
            beat.quotes(first=errors[row] ** 2, loss=errors_after[row] ** 2),
            beat.number("loss") < beat.number("first"),
        ),
    }


def learning_rate(told):
    slow, good, double, high = map(told.mse, told.runs)
    rates = [run.settings.lr for run in told.runs]
    off = [run.params["W"] - told.slope for run in told.runs]
    jumps = [bool((each[1:] * each[:-1] < 0).all()) for each in off]
    return {
        "The learning rate scales every step. First, try a small one: {slow}": lambda beat: (
            beat.quotes(slow=min(rates)),
            *(steps_as("sgd", run, told.gradients(run)) for run in told.runs),
        ),
        "Small steps are safe, but slow": lambda beat: (falls(slow), off[0][beat.step] / off[0][0] > 0.5),
        "Start again at a rate of {good}. Will it get there sooner?": lambda beat: beat.quotes(good=rates[1]),
        "One long step covers most of the way": lambda _: 0 < off[1][1] / off[1][0] < 0.5,
        "After {steps} steps it costs {best}, while the slow run still costs {left}": lambda beat: (
            beat.quotes(told.no_cost, steps=beat.step, best=good[beat.step], left=slow[beat.step]),
            good[beat.step] < slow[beat.step],
        ),
        "What happens if the rate goes up to {double}?": lambda beat: (
            beat.quotes(double=rates[2]) and rates[2] > rates[1]
        ),
        "Each step jumps over the minimum, but lands lower than the last": lambda _: (jumps[2], falls(double)),
        "And if the rate is higher still, at {high}?": lambda beat: beat.quotes(high=rates[3]),
        "Even at this rate, descent does not diverge": lambda _: high[-1] < high[0],
        "Above a rate of {limit}, each jump lands higher: descent diverges": lambda beat: (
            beat.quotes(limit=1 / np.mean(told.x**2)),
            rates[2] < beat.number("limit") < rates[3],
            jumps[3],
            falls(-high),
        ),
    }


def claims_about_scaling(raw, condition, limit, across, along, slow, fast):
    return {
        "This raw {x} leaves no ravine: the walls curve only {raw} times as sharply as the floor": lambda beat: (
            beat.quotes(raw=condition),
            condition < 10,
        ),
        "With raw {x}, the cost is a ravine. Will descent head straight for the minimum?": lambda _: condition >= 10,
        "It swings from wall to wall, and gains little along the floor": lambda beat: (
            (across[1 : beat.step + 1] * across[: beat.step] < 0).all(),
            along[beat.step] / along[0] > 0.5,
        ),
        "Walls that curve {raw} times as sharply as the floor hold the rate down to {rate}": lambda beat: (
            beat.quotes(raw=condition, rate=raw.settings.lr),
            0.8 * limit < raw.settings.lr < limit,
        ),
        "The raw run has settled too: here, scaling gains nothing": lambda beat: slow <= fast == beat.step,
        "At step {fast} the standardized run has settled, and the raw one has not": lambda beat: (
            beat.number("fast") == beat.step == fast < slow
        ),
        "The raw run needs more steps": lambda beat: slow > beat.start,
        "The ravine's floor is long. Fast-forward: watch the counter": lambda beat: (condition >= 10, beat.step > 300),
        "The raw run settles only now, at step {slow}": lambda beat: beat.number("slow") == beat.step == slow,
        "At step {slow}, raw has still not settled": lambda beat: beat.number("slow") == beat.step < slow == np.inf,
    }


def feature_scaling(told):
    raw, scaled = told.runs
    _, sizes, directions = np.linalg.svd(np.column_stack([told.x, np.ones(len(told.x))]), full_matrices=False)
    condition, limit = (sizes[0] / sizes[1]) ** 2, len(told.x) / sizes[0] ** 2
    across, along = directions @ (raw.thetas - [told.slope, told.best()(0)]).T
    slow, fast = (settled_at(told.mse(run), told.least) for run in told.runs)
    to_minimum = [told.slope * told.x.std(), told.y.mean()] - scaled.thetas
    return claims_about_scaling(raw, condition, limit, across, along, slow, fast) | {
        "It follows the steepest way down, in short steps": lambda _: steps_as("sgd", raw, told.gradients(raw)),
        "Now start again, beside a run on standardized {x}. Will that save steps?": lambda beat: (
            beat.step == 0,
            near(told.sums(scaled)[0], told.sums(raw)[0]),
        ),
        "Its cost is a round bowl, where downhill points straight at the minimum": lambda _: near(
            -told.gradients(scaled, standardized(told.x)), 2 * to_minimum, 1e-4
        ),
        "Scaling changes the way down, but not the best line": lambda _: (
            np.abs(told.sums(scaled)[-1] - told.best()(told.x)).max() < 1e-4 * np.ptp(told.y)
        ),
    }


def feature_scaling_on_two_columns(told):
    raw, scaled = told.runs
    x, y = told.table[0] - told.table[0].mean(axis=0), told.table[1] - told.table[1].mean()
    best = np.linalg.lstsq(x, y)[0]
    gaps, scaled_gaps = raw.thetas @ x.T - y, scaled.thetas @ standardized(x).T - y
    curvatures, directions = np.linalg.eigh(2 * x.T @ x / len(y))
    condition, limit = curvatures[1] / curvatures[0], 2 / curvatures[1]
    along, across = directions.T @ (raw.thetas - best).T
    slow, fast = (settled_at(np.mean(each**2, axis=1), np.mean((x @ best - y) ** 2)) for each in (gaps, scaled_gaps))
    alike = abs(np.corrcoef(x.T)[0, 1])
    return claims_about_scaling(raw, condition, limit, across, along, slow, fast) | {
        "Two features, measured from their means. Their standard deviations are {first} and {second}": lambda beat: (
            beat.quotes(first=x[:, 0].std(), second=x[:, 1].std()),
            near(told.x, x),
        ),
        "It follows the steepest way down, in short steps": lambda _: steps_as("sgd", raw, 2 * gaps @ x / len(y)),
        "Now start again, beside a run on standardized {x}. Will that save steps?": lambda beat: (
            beat.step == 0,
            near(scaled_gaps[0], gaps[0]),
        ),
        "With both deviations at 1, the walls curve {round} times as sharply as the floor": lambda beat: beat.quotes(
            round=(1 + alike) / (1 - alike)
        ),
        "Scaling changes the way down, but not the best fit": lambda _: (
            np.abs(scaled_gaps[-1] + y - x @ best).max() < 1e-4 * np.ptp(y)
        ),
    }


def batch_size(told):
    rows = len(told.y)
    full, mini, single = costs = [told.mse(run) for run in told.runs]
    per_pass = [np.ceil(rows / run.settings.batch_size) for run in told.runs]
    jitters = (np.diff(np.log(single[-rows - 1 :])) > 0.001).any()
    got_further = max(mini[-1], single[-1]) < full[-1]

    def looks_at(run, size):
        """Whether the first update follows from so many points alone."""
        chosen = np.arange(rows) if size == rows else run.updates.batches[0]
        gaps, x = (told.sums(run)[0] - told.y)[chosen], standardized(told.x)[chosen]
        step = -2 * run.settings.lr * np.array([np.mean(gaps * x), np.mean(gaps)])
        return len(chosen) == size and near(run.thetas[1] - run.thetas[0], step, 1e-4)

    return {
        "Full batch looks at all {rows} points before it makes one update": lambda beat: (
            beat.number("rows") == rows,
            looks_at(told.runs[0], rows),
        ),
        "A mini-batch update looks at only the {size} ringed points": lambda beat: looks_at(
            told.runs[1], beat.number("size")
        ),
        "Per sample, each update looks at just one point": lambda _: looks_at(told.runs[2], 1),
        "All three use the same rate. Which gets furthest in one pass through the data?": lambda _: (
            len({run.settings.lr for run in told.runs}) == 1
        ),
        "In one pass, full batch makes 1 update, the others {updates} and {rows}": lambda beat: (
            beat.step == rows,
            per_pass == [1, beat.number("updates"), beat.number("rows")],
        ),
        "The cost is now {full} for full batch, {mini} for mini-batch and {single} per sample": lambda beat: (
            beat.step == rows,
            beat.quotes(full=full[1], mini=mini[int(per_pass[1])], single=single[rows]),
        ),
        "They go on to {passes} passes, so all see the same number of examples": lambda beat: tuple(
            len(cost) - 1 == beat.number("passes") * updates for cost, updates in zip(costs, per_pass, strict=True)
        ),
        "Here single samples threw the line about: at times it cost more than at the start": lambda _: (
            single.max() > single[0]
        ),
        "Here smaller is not always better: full batch did as well as a smaller one, or better": lambda _: (
            max(mini[-1], single[-1]) > 0.99 * full[-1]
        ),
        "Small batches got further on the same examples, but per sample still jitters": lambda _: (
            got_further,
            jitters,
        ),
        "Small batches got further on the same examples, and here per sample ends smoothly": lambda _: (
            got_further,
            not jitters,
        ),
    }


def schedules(told):
    steady, falling = told.runs
    tail = round(len(steady) / 10)
    jitter, calmed = (told.mse(run)[-tail:].mean() - told.least for run in told.runs)
    jitters = told.least > 1e-8 * told.y.var() and jitter > 0.01 * told.least
    lengths = [step_lengths(run) for run in told.runs]
    return {
        "Each step sees only {size} points. Will descent come to rest?": lambda beat: (
            steady.updates.batches.shape[1] == beat.number("size")
        ),
        "First, the rate stays the same throughout": lambda _: np.ptp(steady.updates.lr) == 0,
        "It never settles: each batch pulls it a different way": lambda _: jitters,
        "Here the batches hardly disagree, so there is little jitter": lambda _: not jitters,
        "Now let the rate fall, on the very same batches. What will change?": lambda _: (
            falls(falling.updates.lr),
            np.array_equal(steady.updates.batches, falling.updates.batches),
        ),
        "It starts with the same long steps, and ends with very short ones": lambda _: (
            near(lengths[1][0], lengths[0][0]),
            lengths[1][-tail:].max() < 0.1 * lengths[1][:tail].max(),
        ),
        "As the rate falls, so does the jitter, and the run settles by the minimum": lambda _: (
            calmed < min(jitter / 4, 0.01 * told.least)
        ),
        "With so little jitter to calm, a falling rate has little to gain": lambda _: not jitters,
        "Here the rate fell before the run could settle by the minimum": lambda _: (
            calmed > min(jitter / 4, 0.01 * told.least)
        ),
    }


def min_max_scaled(x):
    return (x - x.min()) / np.ptp(x)


def momentum(told):
    ball, ghost = told.runs
    x = min_max_scaled(told.x)
    left, ghosts_left = ((run.params["W"] - told.slope) / (run.params["W"][0] - told.slope) for run in told.runs)
    return {
        "With {x} min-max scaled to lie from 0 to 1, the cost is a valley. Try plain descent": lambda _: (
            np.linalg.cond(np.column_stack([x, np.ones(len(x))])) > 2.5,
            steps_as("sgd", ghost, told.gradients(ghost, x)),
        ),
        "Where the slope is gentle, plain descent slows to a crawl": lambda _: (
            step_lengths(ghost)[-1] < 0.2 * step_lengths(ghost)[0]
        ),
        "Now give it momentum, like a heavy ball. Will it stop at the bottom?": ASKS,
        "Each step keeps {share}% of the last one, and adds a push along the negative gradient": lambda beat: steps_as(
            "momentum", ball, told.gradients(ball, x), momentum=beat.number("share") / 100
        ),
        "Pushes along the valley add up, and plain descent falls behind": lambda beat: (
            (left < ghosts_left)[beat.played].all(),
            (told.mse(ball) < told.mse(ghost))[beat.played].all(),
        ),
        "Its velocity carries it past the best {W}": lambda beat: left[beat.start] > 0 > -0.02 > left[beat.step],
        "It turns round, and swings in": lambda beat: left[beat.start] == left.min() < -abs(left[beat.step]),
        "Here it does not overshoot the best {W}": lambda _: left.min() > -0.02,
        "At the same rate, the cost ends at {ball} with momentum, and {ghost} without": lambda beat: (
            ball.settings.lr == ghost.settings.lr,
            beat.quotes(ball=told.mse(ball)[beat.step], ghost=told.mse(ghost)[beat.step]),
        ),
    }


def beale(run):
    """Its values and gradients along a run."""
    x, y = run.thetas.T
    powers = np.array([[1], [2], [3]])
    terms = np.array([[1.5], [2.25], [2.625]]) - x + x * y**powers
    slopes = [(2 * terms * factor).sum(axis=0) for factor in (y**powers - 1, x * powers * y ** (powers - 1))]
    return (terms**2).sum(axis=0), np.transpose(slopes)


def optimizers(told):
    names = {
        "sgd": "Gradient descent",
        "momentum": "Momentum",
        "adagrad": "Adagrad",
        "rmsprop": "RMSprop",
        "adam": "Adam",
    }
    settled, follows = {}, {}
    for (kind, name), run in zip(names.items(), told.runs, strict=True):
        cost, gradients = (told.mse(run), told.gradients(run, min_max_scaled(told.x))) if told.data else beale(run)
        settled[name], follows[kind] = settled_at(cost, told.least if told.data else 0), steps_as(kind, run, gradients)
    first = min(settled.values())
    winners = [name for name, step in settled.items() if step == first]

    def names_the_winners(beat):
        is_named = (beat.values["name"], beat.values["count"]) == (winners[0], len(winners))
        return is_named and beat.number("step") == beat.step == first

    return {
        "An optimizer is a rule that turns gradients into steps. Five will start here": lambda _: (
            len(told.runs) == 5,
            len({tuple(run.thetas[0]) for run in told.runs}) == 1,
        ),
        "Plain gradient descent simply steps along the negative gradient": lambda _: follows["sgd"],
        "Momentum also remembers where it was going": lambda _: follows["momentum"],
        "Adagrad and RMSprop size each parameter's step separately": lambda _: (follows["adagrad"], follows["rmsprop"]),
        "Adam does both: it has momentum, and a step size for each parameter": lambda _: follows["adam"],
        "Which of them will settle at the minimum first?": lambda beat: beat.step < first,
        "The race goes on, each at a rate that was chosen to suit it": lambda _: tuple(
            run.cost[-1] < run.cost[0] for run in told.runs
        ),
        "{name} settles first, at step {step}": lambda beat: (names_the_winners(beat), len(winners) == 1),
        "{count} of them settle first, together, at step {step}": lambda beat: (
            names_the_winners(beat),
            len(winners) > 1,
        ),
        "At step {step}, none has settled yet": lambda beat: beat.number("step") == beat.step < first == np.inf,
        "No optimizer always wins: other rates or another cost can change the order": lambda _: (
            fastest_on_a_bowl(sgd=0.5, adam=0.01) == "sgd",
            fastest_on_a_bowl(sgd=0.001, adam=0.3) == "adam",
        ),
    }


def fastest_on_a_bowl(**rates):
    runs = {name: gdviz.descend("x**2", init=1, optimizer=name, lr=rate, epochs=3) for name, rate in rates.items()}
    return min(runs, key=lambda name: abs(runs[name].thetas[-1, 0]))


def adam(told):
    (run,) = told.runs
    gradients, moves, lengths = told.gradients(run), np.diff(run.thetas, axis=0), step_lengths(run)
    follows, rate = steps_as("adam", run, gradients), run.settings.lr
    m, s = np.abs(running_mean(gradients, 0.9)), running_mean(gradients**2, 0.999)

    # The update panel works out the step that leaves the snapshot on which a beat rests.
    def is_about_step(beat, number):
        return beat.step + 1 == number

    def quotes_the_slopes(beat):
        return beat.quotes(size=gradients[beat.step, 0] / gradients[beat.step, 1])

    return {
        "The slope for {W} is {size} times that for {b}, yet their first steps are equal. How?": lambda beat: (
            quotes_the_slopes(beat),
            is_about_step(beat, 1),
            near(*moves[0], 0.005),
        ),
        "The slope for {W} is {size} times that for {b}. How does Adam size their steps?": quotes_the_slopes,
        "For each parameter, Adam keeps m: a running mean of its gradient": lambda _: follows,
        "It also keeps s: a running mean of that gradient's square": lambda _: follows,
        "Its step is m over the root of s, times a rate that allows for their start at 0": lambda _: follows,
        "The slope's size cancels out, so this first step moves each by just the rate, {rate}": lambda beat: (
            is_about_step(beat, 1),
            beat.quotes(rate=rate),
            near(moves[beat.step], beat.number("rate"), 0.005),
        ),
        "Here the slopes are so small that ε counts, and the first steps fall short of the rate": lambda beat: (
            is_about_step(beat, 1),
            moves[0].max() < rate,
            0.004 * np.sqrt(s[0].min()) < 1e-7,
        ),
        "The second step starts from the m and s that the first one left": lambda beat: (
            is_about_step(beat, 2),
            follows,
        ),
        "Near the minimum, m will fade faster than s. What will the steps do?": lambda _: tuple(
            m[-1] / m.max(axis=0) < s[-1] / s.max(axis=0)
        ),
        "Descent goes on, and m carries it along as momentum would": lambda _: follows,
        "The steps have shrunk, although the rate is the same": lambda _: (
            lengths[-1] <= lengths[0] / 5,
            np.ptp(run.updates.lr) == 0,
        ),
        "Here it is still on its way, and the steps have not shrunk yet": lambda _: (
            lengths[-1] > lengths[0] / 5,
            told.mse(run)[-1] > 1.01 * told.least,
        ),
    }


def local_minima(told):
    def height(x, y=0):
        return x**4 + 0.3 * x**3 - 2 * x**2 + 0.45 * y**2

    def curvature(x):
        return 12 * x**2 + 1.8 * x - 4

    def follows_the_slope(run):
        x, y = run.thetas.T
        return steps_as("sgd", run, np.column_stack([4 * x**3 + 0.9 * x**2 - 4 * x, 0.9 * y]))

    def ends_at(run, x):
        return np.allclose(run.thetas[-1], [x, 0], atol=0.02)

    a, b, c = told.runs
    left, ridge, right = np.sort(np.roots([4, 0.9, -4, 0]))
    return {
        "Not every cost is one bowl. This one has two basins, and the left one is deeper": lambda _: (
            near(a.cost, height(*a.thetas.T)),
            height(left) < height(right) < height(ridge),
        ),
        "Will descent find the deeper basin from A?": ASKS,
        "Descent knows only the slope under its feet": lambda _: tuple(map(follows_the_slope, told.runs)),
        "A is stuck at a cost of {shallow}: from a local minimum, every way is uphill": lambda beat: (
            ends_at(a, right),
            curvature(right) > 0,
            beat.quotes(shallow=height(right)),
        ),
        "B starts beside the ridge, and C exactly on it. Where will they end?": lambda _: (
            0 < abs(b.thetas[0, 0] - ridge) < 0.2,
            c.thetas[0, 0] == ridge,
        ),
        "The start decides where descent ends": lambda _: len({run.thetas[-1, 0].round(1) for run in told.runs}) == 3,
        "B has found the global minimum: a cost of {deep}, against {shallow}": lambda beat: (
            ends_at(b, left),
            beat.quotes(deep=height(left), shallow=height(right)),
        ),
        "C stalls at the saddle, where the ground is level without being a minimum": lambda _: (
            ends_at(c, ridge),
            curvature(ridge) < 0,
        ),
    }


def outliers(told):
    squared, absolute, huber = told.runs
    clean, ((ringed, name),) = told.best(rows=slice(-1)), [(note.point, note.text) for note in told.annotations]
    *gaps, its_gap = np.abs(clean(told.x) - told.y)
    strays, *others = (np.linalg.norm((told.sums(run)[-1] - clean(told.x))[:-1]) for run in told.runs)
    no_slope, threshold = 1e-9 * told.y.std() / told.x.std(), huber.loss.threshold
    table = told.table or (told.x[:-1], told.y[:-1])

    def huber_loss(gaps):
        return np.where(abs(gaps) < threshold, gaps**2 / 2, threshold * (abs(gaps) - threshold / 2))

    def is_scored_by(run, loss):
        return near(run.cost, loss(told.sums(run) - told.y).mean(axis=1))

    inputs = np.column_stack([standardized(told.x), np.ones(len(told.x))])

    def pulls_as(run, pull):
        """Of the first gradient. A point on the line, to rounding, may pull either way."""
        gaps = told.sums(run)[0] - told.y
        on_the_line = np.abs(gaps) < 1e-9 * np.abs(told.y).max()
        slack = 2 * pull(told.y.std()) * (on_the_line @ np.abs(inputs) / len(gaps) + 1e-6)
        return (np.abs(run.updates.gradient[0] - pull(gaps) @ inputs / len(gaps)) <= slack).all()

    def has_arrived(run, loss):
        """At a constant rate, absolute loss jitters a few percent above its least."""
        gaps = told.sums(run)[-1] - told.y

        def share_of_cost(change):
            return loss(gaps + told.y.std() * inputs @ change).mean() / loss(gaps).mean()

        return minimize(share_of_cost, [0.1, 0.1], method="Nelder-Mead").fun > 0.95

    return {
        "We added the ringed point. Without it, this line is best, with a slope of {clean}": lambda beat: (
            ringed == (told.x[-1], told.y[-1]),
            "added" in name,
            ringed[0] in table[0] and ringed[1] in table[1],
            beat.quotes(no_slope, clean=clean.deriv()(0)),
            *(near(told.sums(run)[0], clean(told.x)) for run in told.runs),
        ),
        "Now count that point too. How far can one outlier pull the line?": lambda _: its_gap >= 1.5 * max(gaps),
        "In so wide a scatter, it hardly stands out. How far will it pull the line?": lambda _: (
            its_gap < 1.5 * max(gaps),
            "outlier" not in name,
        ),
        "Squaring makes a far point count for much more than a near one": lambda _: is_scored_by(squared, np.square),
        "With squared loss, the slope has gone from {clean} to {squared}": lambda beat: beat.quotes(
            no_slope, clean=clean.deriv()(0), squared=told.slope
        ),
        "Absolute loss does not square the gaps. Will it be pulled as far?": lambda _: is_scored_by(absolute, np.abs),
        "Huber loss lies between the two: it squares only the small gaps": lambda _: is_scored_by(huber, huber_loss),
        "Under these two losses, a far point pulls no harder for being further": lambda _: (
            pulls_as(absolute, np.sign),
            pulls_as(huber, lambda gaps: gaps.clip(-threshold, threshold)),
        ),
        "The slopes are {squared} (squared), {absolute} (absolute) and {huber} (Huber)": lambda beat: (
            beat.quotes(no_slope, squared=told.slope, absolute=absolute.params["W"][-1], huber=huber.params["W"][-1]),
            has_arrived(absolute, np.abs),
            has_arrived(huber, huber_loss),
        ),
        "The squared-loss line ends furthest from the best line through the original points": lambda _: (
            strays > 1.2 * max(others)
        ),
        "On these points, the squared-loss line is not clearly the one that strays most": lambda _: (
            strays <= 1.2 * max(others)
        ),
    }


def polynomial(told):
    (run,) = told.runs
    bend = told.best(2).deriv(2)(0) / 2 if len(set(told.x)) > 2 else None
    # How far a parabola sags between its ends, as a share of y's range, for each unit of that weight.
    sag, reached = (np.ptp(told.x) / 2) ** 2 / np.ptp(told.y), run.params["W"][-1, 1]

    def has_a_square(_):
        return run.model == "poly:2"

    return {
        "A ball is thrown upwards. Can its heights tell us how strong gravity is?": lambda _: told.table is None,
        "Here is the data. Is its trend straight, or does it bend?": lambda _: np.array_equal(told.y, told.table[1]),
        "The height includes ½ × acceleration × time², so give the model {x}² as well as {x}": has_a_square,
        "Give the model {x}² as well as {x}, and the line can bend": has_a_square,
        "Descent now has three parameters to tune: two weights and a bias": lambda beat: (
            run.size == 3,
            run.cost[beat.step] < run.cost[beat.start],
        ),
        "The weight of {x}² sets how much the curve bends": has_a_square,
        "The weight of {x}² is {bend}. So what is the acceleration?": lambda beat: beat.quotes(bend=bend),
        "The acceleration is 2 × ({bend}) = {twice} m/s². Gravity's is {gravity}": lambda beat: beat.quotes(
            bend=bend, twice=2 * bend, gravity=-9.81
        ),
        "With only two values of {x}, many parabolas fit equally well, so this bend means nothing": lambda _: (
            bend is None
        ),
        "Descent has not reached the best parabola yet. So far, the weight of {x}² is {bend}": lambda beat: (
            beat.quotes(bend=reached),
            abs(reached - bend) * sag > 0.005,
        ),
        "Here {x}² adds next to nothing: the best parabola is all but straight": lambda _: abs(bend) * sag < 0.005,
        "The weight of {x}² is {bend}, so the slope changes by {twice} for each unit of {x}": lambda beat: (
            beat.quotes(bend=reached, twice=2 * reached),
            near(reached, bend, 0.05),
        ),
    }


def model_choice(told):
    straight, curved = told.runs
    line, curve = told.mse(straight)[-1], np.mean((np.exp(told.sums(curved)[-1]) - told.y) ** 2)

    def quotes_both(beat):
        return beat.quotes(told.no_cost, line=line, curve=curve)

    return {
        "Here is the data. What shape would fit it?": lambda _: (
            told.table is None or np.array_equal(told.y, told.table[1])
        ),
        "First, try a straight line: {y} = {Wx_b}": lambda _: near(straight.cost, told.mse(straight)),
        "Descent tunes the line, but cannot change its shape": lambda beat: (
            beat.step == straight.steps[-1],
            line - told.least < 0.01 * told.least + 1e-5 * told.y.var(),
        ),
        "The line ends at a cost of {line}. Could another shape do better?": quotes_both,
        "Now try an exponential: {y} = exp({Wx_b})": lambda _: near(curved.cost[-1], curve, 1e-4),
        "Descent tunes it in the same way, at a rate that suits it": lambda _: (
            straight.settings.optimizer == curved.settings.optimizer
        ),
        "The exponential ran away. The straight line ends at a cost of {line}": lambda beat: (
            beat.quotes(line=line),
            not curve < curved.cost[0],
        ),
        "Neither fits clearly better: {line} for the line, {curve} for the exponential": lambda beat: (
            quotes_both(beat),
            abs(line - curve) <= max(0.01 * line, 1e-5 * told.y.var()),
        ),
        "The exponential ends with the better fit: a cost of {curve} against {line}": lambda beat: (
            quotes_both(beat),
            curve < 0.99 * line,
        ),
        "The straight line ends with the better fit: a cost of {line} against {curve}": lambda beat: (
            quotes_both(beat),
            curve > 1.01 * line,
        ),
    }


def outputs_of_network(run, x, snapshot):
    signal = (x - run.data.x.mean(axis=0)) / run.data.x.std(axis=0)
    *layers, last_weights, last_bias = (values[snapshot] for values in run.params.values())
    for weights, bias in zip(layers[::2], layers[1::2], strict=True):
        signal = np.tanh(signal @ weights + bias)
    return signal @ last_weights + last_bias


def parameters_of_network(*widths):
    return sum((inputs + 1) * units for inputs, units in pairwise(widths))


FILLED_AND_HOLLOW = "The filled points are for training. The hollow ones are held back, as a test"


def logits_of(outputs):
    """One for each class, where a single output is the second class's."""
    return np.column_stack([0 * outputs, outputs]) if outputs.shape[1] == 1 else outputs


def log_loss_of(outputs, y):
    return -log_softmax(logits_of(outputs), axis=1)[np.arange(len(y)), y.astype(int)].mean()


def overfitting(told):
    (run,) = told.runs
    best, end = int(run.test_cost.argmin()), len(run) - 1

    def costs(snapshot):
        """A network learns standardized y."""
        if told.data.classes:
            return [log_loss_of(outputs_of_network(run, x, snapshot), y) for x, y in told.data.sets()]
        targets = [(x, (y - told.y.mean()) / (told.y.std() or 1)) for x, y in told.data.sets()]
        return [np.mean((outputs_of_network(run, x, snapshot)[:, 0] - y) ** 2) for x, y in targets]

    (train, test), (train_then, lowest) = costs(end), costs(best)
    turned_up = test - lowest > max(0.1 * lowest, 0.001)
    return {
        "The dots are for training. The diamonds are held back, as a test": lambda _: told.holds_back_its_test(),
        FILLED_AND_HOLLOW: lambda _: (told.holds_back_its_test(), len(told.data.classes) > 1),
        "Training lowers the cost on the filled points. Will the test cost keep falling too?": lambda _: (
            train < costs(0)[0]
        ),
        "A very flexible model, of {size} parameters, will learn from just {rows} points": lambda beat: (
            beat.number("size")
            == parameters_of_network(told.data.features, 32, 32, 3 if told.y.max() == 2 and told.data.classes else 1),
            beat.number("rows") == len(told.y),
        ),
        "Training lowers the cost on the dots. Will the test cost keep falling too?": lambda _: train < costs(0)[0],
        "Descent sees only the training points": lambda _: near(run.cost[0], costs(0)[0]),
        "By step {step}, the test cost is down to {test}. Should training go on?": lambda beat: (
            beat.number("step") == beat.step == run.steps[best],
            beat.quotes(test=lowest),
        ),
        "From here it comes to fit its own points better, and the others worse": lambda beat: (
            beat.start == run.steps[best],
            train < train_then,
            turned_up,
        ),
        "The training cost ends at {train}, and the test cost at {test}": lambda beat: beat.quotes(
            train=train, test=test
        ),
        "The test cost ends near its lowest, so stopping early would gain little": lambda _: (
            not turned_up,
            not told.annotations,
        ),
        "That is overfitting. Stopping early would have given a lower test cost": lambda _: (
            turned_up,
            train < train_then,
            told.annotations[0].point[0] == run.steps[best],
        ),
        "It has come to fit its own points better, and the others worse. That is overfitting": lambda _: (
            turned_up,
            train < train_then,
            train_then * told.y.var() > told.least,
            not told.annotations,
        ),
        "Both costs were lower earlier, so this is unsteady training, not overfitting": lambda _: (
            turned_up,
            train >= train_then,
        ),
    }


def claims_about_penalties(told, costs, sizes, slack):
    """`costs(run, snapshot)` gives the training and the test loss. `sizes` are each run's sum of squared weights."""
    (fitted, free), (_, calm), (_, stiff) = (costs(run, -1) for run in told.runs)

    def is_worse(cost, other):
        return cost > 1.1 * other + slack

    def is_penalized(number, strength):
        run = told.runs[number]
        return near(run.cost[-1], costs(run, -1)[0] + strength * sizes[number], 1e-4)

    def quotes_all(beat):
        return beat.quotes(1e-12 * slack, free=free, calm=calm, stiff=stiff)

    return {
        "Descent bends it towards the training points, and never sees the others": lambda _: (
            fitted < costs(told.runs[0], 0)[0],
            near(told.runs[0].cost[0], costs(told.runs[0], 0)[0]),
        ),
        "Its training cost is {train}, and its test cost is {free}": lambda beat: beat.quotes(
            1e-9 * slack, train=fitted, free=free
        ),
        "What if the cost also had a penalty: L2 times the sum of the squared weights?": ASKS,
        "With L2 = {mild}, the test cost is {calm}": lambda beat: (
            is_penalized(1, beat.number("mild")),
            quotes_all(beat),
        ),
        "Would a much stronger penalty be better still?": ASKS,
        "With L2 = {strong}, the test cost is {stiff}": lambda beat: is_penalized(2, beat.number("strong")),
        "The test costs are {free}, {calm} and {stiff}: choose the strength on held-back points": lambda _: is_worse(
            min(free, stiff), calm
        ),
        "The test costs are {free}, {calm} and {stiff}: here a strong penalty does no clear harm": lambda _: (
            not is_worse(stiff, min(free, calm))
        ),
        "The test costs are {free}, {calm} and {stiff}: here a penalty gains little": lambda _: (
            not is_worse(free, calm)
        ),
    }


def regularization(told):
    def errors(run, snapshot):
        curve = np.polynomial.Polynomial(np.roll(run.thetas[snapshot], 1), domain=[told.x.min(), told.x.max()])
        if run.size == 2:
            curve = np.polynomial.Polynomial([run.params["b"][snapshot], run.params["W"][snapshot].item()])
        return [np.mean((curve(x[:, 0]) - y) ** 2) for x, y in told.data.sets()]

    sizes = [np.sum(run.thetas[-1, :-1] ** 2) for run in told.runs]
    return claims_about_penalties(told, errors, sizes, np.append(told.y, told.data.test_y).var() / 1000) | {
        "The dots are for training. The diamonds are held back, as a test": lambda _: told.holds_back_its_test(),
        "Will a polynomial of degree {size} find the pattern?": lambda beat: (
            beat.number("size") == told.runs[0].size - 1
        ),
    }


def regularization_on_two_columns(told):
    def outputs(run, x, snapshot):
        u, v = (2 * (x - told.x.min(axis=0)) / np.ptp(told.x, axis=0) - 1).T
        terms = [u ** (total - power) * v**power for total in range(1, 7) for power in range(total + 1)]
        return np.column_stack([*terms, np.ones(len(x))]) @ run.thetas[snapshot].reshape(len(terms) + 1, -1)

    def costs(run, snapshot):
        return [log_loss_of(outputs(run, x, snapshot), y) for x, y in told.data.sets()]

    sizes = [np.sum(run.thetas[-1].reshape(28, -1)[:-1] ** 2) for run in told.runs]
    return claims_about_penalties(told, costs, sizes, 0.001) | {
        FILLED_AND_HOLLOW: lambda _: told.holds_back_its_test(),
        "Will a polynomial of degree {size} find the pattern?": lambda beat: beat.number("size") == 6,
    }


def lasso(told):
    ridge, lasso = told.runs
    x, y = told.x, told.y - told.y.mean()
    best, kept = np.linalg.lstsq(x, y)[0], lasso.params["W"][-1]
    shrunk = np.linalg.solve(x.T @ x + len(y) * ridge.penalty.l2 * np.eye(2), x.T @ y)
    reach, strength, slopes = np.abs(best).sum(), lasso.penalty.l1, told.gradients(lasso)[-1, :2]
    lasso_rests = (
        near(slopes[kept != 0], -strength * np.sign(kept[kept != 0]), 0.02) and max(abs(slopes)) < 1.02 * strength
    )

    def penalty(run, power):
        return (np.abs(run.params["W"]) ** power).sum(axis=1)

    def look_unlike_zero(weights, beat):
        """Whether each is a twentieth of its axis away from 0. Unzoomed, the axes hold the first diamond."""
        limits = [each or (-reach, reach) for each in beat.zooms.get("contour", (None, None))]
        return all(
            low < w < high and abs(w) >= (high - low) / 20 for w, (low, high) in zip(weights, limits, strict=True)
        )

    return {
        "The ellipses map the MSE over two weights. Ridge will start at its lowest point": lambda _: tuple(
            near(run.params["W"][0], best) for run in told.runs
        ),
        "Ridge adds a penalty that is equal all round a circle": lambda _: near(
            ridge.cost, told.mse(ridge) + ridge.penalty.l2 * penalty(ridge, 2)
        ),
        "Lasso's is equal all round a diamond. Where will each come to rest?": lambda _: near(
            lasso.cost, told.mse(lasso) + strength * penalty(lasso, 1)
        ),
        "Descent accepts a higher MSE in return for a smaller penalty": lambda _: tuple(
            told.mse(run)[-1] > told.mse(run)[0] and penalty(run, power)[-1] < penalty(run, power)[0]
            for run, power in [(ridge, 2), (lasso, 1)]
        ),
        "Ridge rests where circle and ellipse just touch": lambda _: near(ridge.params["W"][-1], shrunk, 0.01),
        "Ridge's weights are {first} and {second}: neither weight is 0": lambda beat: (
            beat.quotes(first=shrunk[0], second=shrunk[1]),
            look_unlike_zero(shrunk, beat),
        ),
        "Here one of ridge's weights is about 0": lambda _: np.abs(shrunk).min() < 1e-4 * reach,
        "Here lasso rests on a side of the diamond, so neither weight is 0": lambda beat: (
            lasso_rests,
            look_unlike_zero(kept, beat),
        ),
        "Lasso rests on a corner, where the weight of {names} is exactly 0": lambda beat: (
            lasso_rests,
            kept[told.data.x_names.index(beat.values["names"])] == 0,
            np.abs(kept).max() > reach / 20,
        ),
        "These columns matter about equally, so lasso keeps both": lambda _: (near(*np.abs(best), 0.25), kept.all()),
        "Corners lie on the axes, so lasso can drop a feature altogether": lambda _: (
            abs(best[kept == 0].item()) > 1e-7 * reach
        ),
        "That weight was 0 with no penalty too, so here lasso had nothing to drop": lambda _: (
            abs(best[kept == 0].item()) < 1e-4 * reach
        ),
    }


def is_separable(x, y):
    """Whether some line has every point on its class's side, by linear programming."""
    signed = np.column_stack([standardized(x), np.ones(len(y))]) * np.where(y, 1, -1)[:, None]
    return linprog(np.zeros(signed.shape[1]), -signed, -np.ones(len(y)), bounds=(None, None)).success


def share_of_commonest(y):
    return np.bincount(y.astype(int)).max() / len(y)


def endings_of_classifier(told, right, log_loss):
    is_even = abs(log_loss - np.log(len(set(told.y)))) < 1e-6
    return {
        "It ends with every class equally likely, so its boundaries mean nothing": lambda _: is_even,
        "It ends with a training accuracy of {accuracy}, at a log loss of {cost}": lambda beat: (
            beat.quotes(accuracy=100 * right, cost=log_loss),
            right > share_of_commonest(told.y),
            not is_even,
        ),
        "A training accuracy of {accuracy} is no better than naming the commonest class": lambda beat: (
            beat.quotes(accuracy=100 * right),
            right <= share_of_commonest(told.y),
            not is_even,
        ),
    }


def logistic(told):
    (run,) = told.runs
    sums, columns, separable = told.sums(run), told.data.features, is_separable(told.x, told.y)
    log_loss = np.mean(np.logaddexp(0, sums) - told.y * sums, axis=1)
    sureness, sizes = expit(np.abs(sums)), np.linalg.norm(run.thetas[:, :-1], axis=1)

    def turns_round(beat):
        return falls(log_loss[beat.played]) and run.thetas[beat.start, :-1] @ run.thetas[beat.step, :-1] < 0

    def grows(beat):
        return sizes[beat.step] > max(1.2 * sizes[beat.start], 0.1)

    def is_logistic(_):
        return near(run.cost, log_loss)

    return {
        "Now each point has a class. How could we predict it for a new point?": lambda _: len(set(told.y)) == 2,
        "Start with a guess: a straight boundary, and a class for each side of it": lambda _: columns == 2,
        "The sigmoid σ makes a weighted sum a probability. The boundary is at 50%": is_logistic,
        "The sigmoid σ turns {Wx_b} into a probability, for each {x}": lambda beat: (is_logistic(beat), columns == 1),
        "The cost is the log loss: it is high where the true class gets a low probability": is_logistic,
        "Descent lowers the log loss, so the boundary swings round": lambda beat: (turns_round(beat), columns == 2),
        "Descent lowers the log loss, so the curve turns round": lambda beat: (turns_round(beat), columns == 1),
        "Descent works as before, now on the log loss": lambda beat: (
            falls(log_loss[beat.played]),
            run.settings.optimizer == "sgd",
        ),
        "Will more steps make the model surer of its answers?": ASKS,
        "Then the weights grow, and the band of doubt narrows": lambda beat: (separable, grows(beat), columns == 2),
        "Then the weight grows, and the curve gets steeper": lambda beat: (separable, grows(beat), columns == 1),
        "Descent goes on, but here the weights grow little, if at all": lambda beat: (separable, not grows(beat)),
        "No straight line separates these classes, and most points stay in doubt": lambda beat: (
            not separable,
            np.mean(sureness[beat.step] < 0.8) >= 0.5,
        ),
        "It grows surer, but no straight line separates these classes, so doubt remains": lambda beat: (
            not separable,
            sureness[beat.step].mean() > sureness[beat.start].mean(),
        ),
        "No straight line separates these classes, so doubt remains": lambda _: not separable,
        **endings_of_classifier(told, np.mean((sums[-1] > 0) == told.y), log_loss[-1]),
    }


def log_loss(told):
    (run,) = told.runs
    sums = told.sums(run)
    own = expit(np.where(told.y, sums, -sums))
    costs = -np.log(own).mean(axis=1)

    def is_logistic(_):
        return near(run.cost, costs)

    return {
        "The sigmoid turns each point's weighted sum $z$ into a probability $p$": is_logistic,
        "Points at the top have $y = 1$, so their $p$ should be near 1. What if it is not?": ASKS,
        r"Their loss is $-\log p$. It is 0 at $p = 1$, and has no limit as $p$ nears 0": is_logistic,
        r"Points with $y = 0$ should have $p$ near 0. Their loss is $-\log(1 - p)$": is_logistic,
        "The ringed point gets only {chance} for its own class, so its loss is {worst}": lambda beat: (
            near(beat.number("chance"), own[beat.step].min(), 0.05),
            beat.quotes(worst=-np.log(own[beat.step].min())),
            own[beat.step].min() < 0.5,
        ),
        "The cost is the mean of all the losses: {cost}": lambda beat: beat.quotes(cost=costs[beat.step]),
        "Descent lowers the mean. The curves stay, and the points slide along them": lambda beat: (
            costs[beat.step] < costs[beat.start]
        ),
        "The cost is now {cost}. A $p$ of {half} for every point would cost {guess}": lambda beat: beat.quotes(
            cost=costs[beat.step], half=0.5, guess=-np.log(0.5)
        ),
    }


def threshold(told):
    (run,) = told.runs
    rare = int(np.sum(told.y == 1) <= np.sum(told.y == 0))
    is_rare = told.y == rare
    flagged = (told.sums(run) > 1e-12) == rare
    missed, alarms = (is_rare & ~flagged).sum(axis=1), (flagged & ~is_rare).sum(axis=1)
    right = 100 * np.mean(flagged == is_rare, axis=1)

    def counts(beat):
        at = beat.step
        return beat.quotes(missed=missed[at], alarms=alarms[at], total=is_rare.sum(), accuracy=right[at])

    def is_trained(_):
        return np.abs((expit(told.sums(run)[0]) - told.y).mean()) < 0.02

    return {
        "A trained model gives each point a probability. Which points should it flag?": is_trained,
        "Flag all above a threshold. There are two ways to be wrong: a false alarm, and a miss": is_trained,
        "Misses: {missed} of {total}. False alarms: {alarms}. The training accuracy is {accuracy}": counts,
        "Lower the threshold, and watch both kinds of mistake": lambda beat: falls(
            run.params["b"][beat.played] * (1 - 2 * rare)
        ),
        "Misses fall to {missed}, but false alarms rise to {alarms}. Its training accuracy: {accuracy}": lambda beat: (
            counts(beat),
            missed[beat.step] < missed[0],
            alarms[beat.step] > alarms[0],
        ),
        "How low would the training accuracy be, if it never flagged a point?": ASKS,
        "Raise the threshold until nothing is flagged": lambda beat: not flagged[beat.step].any(),
        "It misses all {total}, and yet its training accuracy is {accuracy}": lambda beat: (
            counts(beat),
            right[beat.step] >= 75,
        ),
        "It misses all {total}, at a training accuracy of {accuracy}": counts,
        "So where a class is rare, judge a model by both kinds of mistake": lambda _: is_rare.mean() <= 0.25,
        "The rarer the class, the better that score looks. So count both kinds of mistake": lambda _: near(
            right[-1], 100 * (1 - is_rare.mean())
        ),
    }


def softmax(told):
    (run,) = told.runs
    scores = told.data.x @ run.params["W"] + run.params["b"][:, None]
    log_loss = -log_softmax(scores, axis=2)[:, range(len(told.y)), told.y.astype(int)].mean(axis=1)
    winners, columns = scores[-1].argmax(axis=1), told.data.features

    def is_softmax(_):
        return near(run.cost, log_loss)

    return {
        "Here are {size} classes. How could one model choose among them?": lambda beat: (
            beat.number("size") == len(set(told.y))
        ),
        "Give each class a weighted sum as its score. The highest score wins": is_softmax,
        "Softmax turns the scores into probabilities that add up to 1": is_softmax,
        "As descent lowers the log loss, will the boundaries bend?": lambda _: (
            log_loss[-1] < log_loss[0],
            columns == 2,
        ),
        "As descent lowers the log loss, can a class win in two separate stretches?": lambda _: (
            log_loss[-1] < log_loss[0],
            columns == 1,
        ),
        "Each step adjusts the weights of all the classes at once": lambda _: (
            (run.params["W"][1] != run.params["W"][0]).any(axis=0).all()
        ),
        "They stay straight: a boundary is where two weighted sums are equal": is_softmax,
        "Each score is a straight line, so it can be highest in one stretch at most": lambda _: (
            np.count_nonzero(np.diff(winners[told.x.argsort()])) == len(set(winners)) - 1
        ),
        **endings_of_classifier(told, np.mean(winners == told.y), log_loss[-1]),
    }


def network(told):
    (run,) = told.runs
    classes = len(set(told.y))

    def scores(x, snapshot=-1):
        outputs = outputs_of_network(run, x, snapshot)
        return np.column_stack([0 * outputs, outputs]) if classes == 2 else outputs

    def log_loss(snapshot):
        return -log_softmax(scores(told.data.x, snapshot), axis=1)[range(len(told.y)), told.y.astype(int)].mean()

    def is_tanh_of_sums(beat):
        """If the layers are tanh of a weighted sum, a first unit has one sign on each side of one straight cut."""
        return near(run.cost[beat.step], log_loss(beat.step), 1e-4)

    train, test = (np.mean(scores(x).argmax(axis=1) == y) for x, y in told.data.sets())
    size = parameters_of_network(told.data.features, 6, 6, 1 if classes == 2 else classes)
    return {
        "Could one straight cut tell these classes apart?": ASKS,
        "The hollow points are held back from training, as a test": lambda _: (
            told.holds_back_its_test(),
            near(run.cost[0], log_loss(0)),
            classes == len(told.data.classes),
        ),
        "Each unit squashes a weighted sum of the inputs. Its tile shows one soft cut": is_tanh_of_sums,
        "The next layer's units do the same, but their inputs are those cuts": is_tanh_of_sums,
        "The output mixes them once more. The weights start out random": lambda beat: (
            beat.step == 0,
            len(np.unique(run.thetas[0])) > size / 2,
        ),
        "Descent tunes all {size} weights and biases at once. Watch the links": lambda beat: (
            beat.number("size") == size,
            (run.thetas[beat.step] != run.thetas[0]).all(),
        ),
        "In the first layer, each unit is still one cut. All else comes from mixing them": is_tanh_of_sums,
        "The idea is the same as for a line: keep stepping downhill": lambda beat: (
            log_loss(beat.step) < log_loss(beat.start) + 1e-4
        ),
        "Its training accuracy is {train}. Its test accuracy, on the hollow points, is {test}": lambda beat: (
            beat.quotes(train=100 * train, test=100 * test),
            test > share_of_commonest(told.data.test_y),
        ),
        "A test accuracy of {test} is no better than naming the commonest class": lambda beat: (
            beat.quotes(test=100 * test),
            test <= share_of_commonest(told.data.test_y),
        ),
    }


def digits(told):
    (run,) = told.runs
    W, b, data = run.params["W"], run.params["b"], told.data
    classes = np.arange(len(data.classes))
    answers = (data.test_x @ W[-1] + b[-1]).argmax(axis=1)
    right = np.mean(answers == data.test_y)
    wrong = np.array([[np.sum((data.test_y == i) & (answers == j)) * (i != j) for j in classes] for i in classes])
    apart = [data.x[data.y == label].mean(axis=0) - data.x.mean(axis=0) for label in classes]
    are_templates = all(np.ptp(own) and np.corrcoef(own, W[-1, :, k])[0, 1] >= 0.5 for k, own in enumerate(apart))

    kept = 1 - 2 * run.settings.lr * run.penalty.l2

    def adds_its_own_images(_):
        # An image counts for its own class by 1 - p, and against another by that class's p.
        shares = (data.y[:, None] == classes) - np.exp(log_softmax(data.x @ W[0] + b[0], axis=1))
        added = (data.x - data.x.mean(axis=0)).T @ shares
        return np.corrcoef(added.ravel(), (W[1] - kept * W[0]).ravel())[0, 1] > 0.9999

    def counts_pixels(beat):
        return beat.number("size") == data.x.shape[1]

    return {
        "Each image is {size} numbers. Can a weighted sum of them tell the classes apart?": counts_pixels,
        "Each digit is {size} numbers, one for each pixel. Can a weighted sum read it?": counts_pixels,
        "Each class has a weight for each pixel, so its weights are an image: noise, at first": lambda beat: (
            beat.step == 0,
            W[0].shape == (data.x.shape[1], len(classes)),
            abs(np.corrcoef(W[0, 1:].ravel(), W[0, :-1].ravel())[0, 1]) < 0.3,
        ),
        "The class with the highest sum wins. What will descent make of the noise?": ASKS,
        "Each step adds a little of a class's own images, and takes away those that fool it": adds_its_own_images,
        "A penalty on large weights lets the noise fade": lambda beat: 0 < kept**beat.step < 0.1,
        "Each has become a template: positive where its class has higher values than most": lambda _: are_templates,
        "Here the weights do not all come to look like their classes": lambda _: not are_templates,
        "The table counts its answers on images that it never saw. The test accuracy is {accuracy}": lambda beat: (
            beat.quotes(accuracy=100 * right),
            told.holds_back_its_test(),
        ),
        "A test accuracy of {accuracy} is no better than naming the commonest class": lambda beat: (
            beat.quotes(accuracy=100 * right),
            right <= share_of_commonest(data.test_y),
        ),
        "No mistake is commoner than taking “{true}” for “{taken}”, with a count of {times}": lambda beat: (
            wrong[data.classes.index(beat.values["true"]), data.classes.index(beat.values["taken"])]
            == wrong.max()
            == beat.number("times")
        ),
        "It makes no mistake on these test images": lambda _: right == 1,
    }


def xor(told):
    one, two = told.runs
    x, y = standardized(told.data.x), told.y == 1

    def hidden(step):
        return np.tanh(x @ two.params["W1"][step] + two.params["b1"][step])

    alone = np.count_nonzero((told.sums(one)[-1] > 0) != y)
    wrong = np.count_nonzero(((hidden(-1) @ two.params["W2"][-1] + two.params["b2"][-1])[:, 0] > 0) != y)

    def counts(beat):
        return beat.step == len(one) - 1 and beat.values == {"alone": alone, "hidden": wrong, "rows": len(y)}

    return {
        "Could one straight boundary tell these classes apart?": ASKS,
        "XOR is 1 where exactly one input is 1. Could a straight boundary find it?": lambda _: np.array_equal(
            y, np.logical_xor(*(told.data.x > 0.5).T)
        ),
        "One neuron, or unit, weighs its inputs and adds them, so its boundary is straight": lambda _: (
            one.model == "logistic"
        ),
        "Descent looks for the best such boundary": lambda beat: one.cost[beat.step] < one.cost[beat.start],
        "It gets {alone} of {rows} points wrong. No straight boundary gets them all right": lambda beat: (
            counts(beat),
            not is_separable(told.data.x, y),
        ),
        "It gets every point right, so for this data one neuron is enough": lambda _: alone == 0,
        "It still gets {alone} of {rows} points wrong, though a straight boundary could do it": lambda beat: (
            counts(beat),
            alone > 0,
            is_separable(told.data.x, y),
        ),
        "Try a network: two hidden neurons come first, and bend their sums with tanh": lambda beat: (
            beat.step == 0,
            hidden(0).shape[1] == 2,
        ),
        "Plot each point at their two outputs. The output neuron sees only this": lambda beat: beat.shows[0].layer == 1,
        "Its boundary is still straight, but now descent can move the points too": lambda beat: (
            np.abs(hidden(beat.step) - hidden(beat.start)).max() > 0.05
        ),
        "Now one straight line parts the classes, and all {rows} points are right": lambda beat: (
            counts(beat),
            wrong == 0,
        ),
        "Two hidden neurons do better, but still get {hidden} of {rows} points wrong": lambda beat: (
            counts(beat),
            0 < wrong < alone,
        ),
        "Here two hidden neurons do no better than one: they get {hidden} of {rows} points wrong": lambda beat: (
            counts(beat),
            wrong >= max(alone, 1),
        ),
    }


def gradient_shares(x, y, activation):
    """For five hidden layers of 32 units, from the loss's change when each unit's sum is nudged."""
    random, widths = np.random.default_rng(0), [1, *[32] * 5, 1]
    weights = [random.normal(0, np.sqrt(2 / a), (a, b)) for a, b in pairwise(widths)]

    def losses(layer, nudge):
        signal = standardized(x)[None, :, None]
        for number, matrix in enumerate(weights[:-1]):
            signal = activation(signal @ matrix + (nudge * np.eye(32)[:, None] if number == layer else 0))
        return ((signal @ weights[-1])[..., 0] - standardized(y)) ** 2

    # At a kink, the slope is the one on the left.
    sizes = np.array([np.abs(losses(layer, 0) - losses(layer, -1e-7)).mean() for layer in range(5)])
    return sizes / sizes[-1]


def relu(sums):
    return np.maximum(sums, 0)


def activations(told):
    (run,) = told.runs
    x, y = standardized(told.data.x), standardized(told.y)
    W1, b1, W2, b2 = run.params.values()
    hidden = relu(x @ W1 + b1[:, None])
    errors = (hidden @ W2)[..., 0] + b2 - y
    dead = ~hidden.any(axis=1)
    # The rate of each step shows in how far the output's bias moves against its gradient.
    bias_gradients, bias_steps = 2 * errors.mean(axis=1)[:-1], np.diff(b2[:, 0])
    calm, calm_rate = told.beats[-2].start, -bias_steps[:100] @ bias_gradients[:100] / np.sum(bias_gradients[:100] ** 2)

    def jumps(beat):
        rates = np.full(len(run) - 1, calm_rate)
        rates[beat.step : beat.step + beat.values["steps"]] = beat.number("rate")
        return near(bias_steps, -rates * bias_gradients), rates.max() > rates.min()

    def fades(beat):
        shares = told.request.panels[-1].rows
        return (
            near(shares["sigmoid"] / gradient_shares(told.x, told.y, expit), np.ones(5), 1e-3),
            near(shares["ReLU"], gradient_shares(told.x, told.y, relu), 1e-3),
            abs(beat.number("share") / 100 / shares["sigmoid"][0] - 1) < 0.05,
            (np.diff(shares["sigmoid"]) > 0).all(),
            shares["sigmoid"][0] < 0.1 * shares["ReLU"][0],
        )

    return {
        "Could a few straight pieces follow these points?": ASKS,
        "A ReLU unit is 0 on one side of its bend, and a straight line on the other": lambda beat: (
            near(run.cost, np.mean(errors**2, axis=1)),
            not dead[beat.step].any(),
        ),
        "The output adds up the units, each times a weight. Those weights start near 0": lambda beat: (
            np.abs(W2[beat.step]).max() < 0.15
        ),
        "Descent moves the bends, and tilts the pieces": lambda beat: (
            not near(b1[beat.step] / W1[beat.step], b1[0] / W1[0], 1e-4),
            run.cost[beat.step] < run.cost[0],
        ),
        "Each thin line is one unit times its weight. They add up to the thick curve": lambda _: (
            told.request.panels[0].units
        ),
        "Why not sigmoids? Their gradient fades with depth: {share} reaches layer 1": fades,
        "ReLUs have their own risk. What if the rate jumps to {rate} for {steps} steps?": jumps,
        "After those large steps, descent goes on at the old rate": lambda beat: near(
            bias_steps[calm + 10 :], -calm_rate * bias_gradients[calm + 10 :], 1e-4
        ),
        "Dead units: {dead} of {units}. Each is 0 at every point, so no gradient can revive it": lambda beat: (
            (beat.values["dead"], beat.values["units"]) == (dead[beat.step].sum(), dead.shape[1]),
            dead[beat.step].sum() > dead[calm].sum(),
            np.array_equal(W1[-1, 0, dead[-2]], W1[-2, 0, dead[-2]]),
        ),
        "This time no unit died of it. One that is 0 at every point would never learn again": lambda beat: (
            not (dead[beat.step] & ~dead[calm]).any()
        ),
    }
