"""The lessons' built-in data. All but the digits is generated, from fixed seeds."""

from importlib.resources import files

import numpy as np

from gdviz.lessons.points import Points


def study_hours() -> Points:
    random, count = np.random.default_rng(3), 40
    hours = random.permutation(np.linspace(1, 10, count)) + random.uniform(-0.3, 0.3, count)
    return Points(hours, 30 + 5.5 * hours + random.normal(0, 6, count), ("hours of study",), "exam score")


def thrown_ball() -> Points:
    time = np.linspace(0, 3, 30)
    height = 2 + 15 * time - 9.81 * time**2 / 2 + np.random.default_rng(1).normal(0, 0.3, len(time))
    return Points(time, height, ("time (s)",), "height (m)")


def house_prices() -> Points:
    random = np.random.default_rng(5)
    size = np.linspace(40, 240, 36) + random.uniform(-3, 3, 36)
    return Points(size, 70 * np.exp(size / 85) + random.normal(0, 32, 36), ("size (m²)",), "price (thousands)")


def noisy_wave() -> Points:
    random = np.random.default_rng(5)
    x = np.linspace(0, 4, 40)
    return Points(x, np.sin(x) + random.normal(0, 0.22, len(x)), ("x",), "y")


def exam_results() -> Points:
    random = np.random.default_rng(2)
    hours = np.column_stack([random.uniform(0, 10, 90), random.uniform(4, 9, 90)])
    passed = 1.3 * (hours[:, 0] - 5) + 1.8 * (hours[:, 1] - 6.5) + random.logistic(size=90) > 0
    return Points(hours, np.where(passed, "passed", "failed"), ("hours of study", "hours of sleep"), "result")


def screening() -> Points:
    """A blood test for an illness that 20 people in 200 have."""
    is_ill = np.arange(200) % 10 == 0
    level = np.random.default_rng(3).normal(5 + 2.0 * is_ill, 1)
    return Points(level[:, None], np.where(is_ill, "ill", "healthy"), ("blood level",), "diagnosis")


def two_spirals() -> Points:
    turn = np.sqrt(np.linspace(0.02, 1, 100))
    arm = turn[:, None] * np.column_stack([np.cos(3 * np.pi * turn), np.sin(3 * np.pi * turn)])
    x = np.vstack([arm, -arm]) + np.random.default_rng(0).normal(0, 0.025, (200, 2))
    return Points(x, np.repeat(["A", "B"], 100), ("x₁", "x₂"), "spiral")


def noisy_hill() -> Points:
    random = np.random.default_rng(11)
    x = np.linspace(0, 5, 36) + random.uniform(-0.05, 0.05, 36)
    return Points(x, np.sin(x) + random.normal(0, 0.25, len(x)), ("x",), "y")


def flats() -> Points:
    random = np.random.default_rng(1)
    size = random.normal(70, 20, 60)
    floor = np.round(5 + (size - 70) / 25 + random.normal(0, 2, 60))
    price = 60 + 3 * size + 11 * floor + random.normal(0, 25, 60)
    return Points(np.column_stack([size, floor]), price, ("size", "floor"), "price")


def three_fruits() -> Points:
    centres = np.repeat([[7.6, 7.0], [6.0, 8.2], [5.6, 5.8]], 30, axis=0)
    sizes = centres + np.random.default_rng(4).normal(0, 0.58, centres.shape)
    return Points(sizes, np.repeat(["apple", "lemon", "plum"], 30), ("width (cm)", "height (cm)"), "fruit")


def exclusive_or() -> Points:
    """Four clouds. The class is 1 where exactly one of the two inputs is near 1."""
    corners = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], 15, axis=0)
    x = corners + np.random.default_rng(0).normal(0, 0.1, corners.shape)
    return Points(x, corners.sum(axis=1) % 2, ("x₁", "x₂"), "XOR")


def handwritten_digits() -> Points:
    """These are real. data/README.md has their source and licence."""
    with (files("gdviz.lessons") / "data" / "digits.npz").open("rb") as file, np.load(file) as arrays:
        return Points(arrays["images"].astype(float), arrays["digits"], y_name="digit")


def one_wave() -> Points:
    x = np.linspace(0, 6.3, 40)
    return Points(x, np.sin(x) + np.random.default_rng(0).normal(0, 0.08, len(x)), ("x",), "y")


def four_students() -> Points:
    return Points(np.array([1.0, 2, 3, 4]), np.array([4.0, 7, 8, 11]), ("hours of study",), "marks")


def four_plants() -> Points:
    care = np.array([[1.0, 2], [2, 1], [0.5, 0.5], [1.5, 1.5]])
    return Points(care, np.array([1.0, 1.2, 0.4, 1.1]), ("light", "water"), "growth")


DATASETS = {
    "study-hours": study_hours,
    "thrown-ball": thrown_ball,
    "house-prices": house_prices,
    "noisy-wave": noisy_wave,
    "exam-results": exam_results,
    "screening": screening,
    "two-spirals": two_spirals,
    "noisy-hill": noisy_hill,
    "flats": flats,
    "three-fruits": three_fruits,
    "exclusive-or": exclusive_or,
    "handwritten-digits": handwritten_digits,
    "one-wave": one_wave,
    "four-students": four_students,
    "four-plants": four_plants,
}
