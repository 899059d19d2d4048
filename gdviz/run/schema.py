"""What a run file's header holds, version by version. These names are the format: they never change.

A run's parts have fields of the same names, which is how `saving.py` and `file.py` match the two.

A version that has been released is never edited. Unknown keys are refused, since a reader that ignored one, such as
a new term in the cost, would draw a false picture. docs/reference/run-file.md explains each key.
"""

import re
from typing import Any, Literal

import msgspec

FORMAT = "gdviz-run"
HEADER = "gdviz"
"""The archive's entry that holds the JSON."""

TRANSPOSED = ".T"
"""This ends the name, in `trained`, of a matrix that the user's own parameter is the transpose of."""

FROZEN = "frozen "
"""This begins the name, in `trained`, of a network's variable that the user set not to be trained."""

ArrayName = str
"""The name of an array in the archive."""
Point = tuple[float, ...]


class Strict(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A key with a default is written only where it has another value."""


class DataV1(Strict):
    x: ArrayName
    y: ArrayName
    x_names: tuple[str, ...]
    y_name: str
    test_x: ArrayName | None
    test_y: ArrayName | None
    classes: tuple[str, ...]


class ScalingV1(Strict):
    x_shift: ArrayName
    x_scale: ArrayName
    y_shift: float
    y_scale: float
    name: str


class LossV1(Strict):
    kind: Literal["squared", "absolute", "huber", "logistic"]
    factor: float
    delta: float | None


class FunctionV1(Strict):
    formula: str
    name: str
    start: Point
    corners: tuple[Point, ...]
    minima: tuple[Point, ...]


class SettingsV1(Strict):
    optimizer: str | None
    lr: float | None
    config: dict[str, float]
    schedule: str | None
    batch_size: int | None
    seed: int | None


class PlaneV1(Strict):
    origin: ArrayName
    basis: ArrayName
    explained: tuple[float, float]
    pair: tuple[str, str] | None


class SurfaceV1(Strict):
    axes: tuple[ArrayName, ...]
    values: ArrayName
    window: ArrayName
    minima: ArrayName
    plane: PlaneV1 | None


class PredictionsV1(Strict):
    snapshots: ArrayName
    inputs: ArrayName
    values: ArrayName
    accuracy: ArrayName | None
    calibrated: bool = True


class UpdatesV1(Strict):
    gradient: ArrayName
    lr: ArrayName
    batches: ArrayName | None


class RunV1(Strict):
    steps: ArrayName
    params: dict[str, ArrayName]
    cost: ArrayName
    test_cost: ArrayName | None
    name: str
    unit: str
    trained: dict[str, ArrayName] | None
    data: DataV1 | None
    scaling: ScalingV1 | None
    model: str | None
    loss: LossV1 | None
    function: FunctionV1 | None
    settings: SettingsV1
    surface: SurfaceV1 | None
    predictions: PredictionsV1 | None
    updates: UpdatesV1 | None
    notes: tuple[str, ...]


class TimeScaleV2(Strict):
    column: int
    origin: str
    unit: Literal["years", "months", "days", "hours", "minutes", "seconds"]


class DataV2(DataV1):
    time_scales: tuple[TimeScaleV2, ...] = ()


class LossV2(Strict):
    kind: str
    """A reader refuses a loss that it does not know, so a new one needs no new version."""
    factor: float
    delta: float | None


class SurfaceV2(SurfaceV1):
    coarse: bool = False
    rows: tuple[int, int] | None = None


class PenaltyV2(Strict):
    l1: float
    l2: float


class SettingsV2(SettingsV1):
    proximal: bool = False


class RunV2(RunV1):
    data: DataV2 | None
    loss: LossV2 | None  # type: ignore[assignment]
    settings: SettingsV2
    surface: SurfaceV2 | None
    kept_step: int | None = None
    penalty: PenaltyV2 | None = None
    rates: ArrayName | None = None


class TimeScaleV3(TimeScaleV2):
    utc_offset: float | None = None


class DataV3(DataV2):
    time_scales: tuple[TimeScaleV3, ...] = ()
    sample_of: tuple[int, ...] = ()
    image: tuple[int, ...] = ()
    skipped: int = 0
    label_names: tuple[str, ...] = ()


class PredictionsV3(PredictionsV1):
    test_accuracy: ArrayName | None = None


class TallyV3(Strict):
    accuracy: ArrayName
    totals: ArrayName | None = None
    counted: ArrayName | None = None
    counts: ArrayName | None = None


class ExamplesV3(Strict):
    x: ArrayName
    true: ArrayName
    predicted: ArrayName
    probability: ArrayName
    image: tuple[int, ...] = ()


class ScoresV3(Strict):
    training: TallyV3 | None
    test: TallyV3 | None
    classes: tuple[str, ...] = ()
    examples: ExamplesV3 | None = None
    first_layer: str | None = None
    units_first: bool = False
    is_running_mean: bool = False


class RunV3(RunV2):
    data: DataV3 | None
    trained: dict[str, ArrayName | None] | None  # type: ignore[assignment]
    """None stands for the parameter of that name, or for its transpose."""
    predictions: PredictionsV3 | None
    scores: ScoresV3 | None = None


VERSIONS: dict[int, type[Strict]] = {1: RunV1, 2: RunV2, 3: RunV3}


def oldest_version(record: Any) -> int:
    """Return the first version that can hold all of a run, so that as many releases as possible open its file."""
    if not _fits(record, RunV2) or _has_words_of_version_3(record):
        return 3
    return 1 if _fits(record, RunV1) and not _has_words_of_version_2(record) else 2


def _fits(record: Any, version: type[Strict]) -> bool:
    try:
        msgspec.convert(record, version)
    except msgspec.ValidationError:
        return False
    return True


def _has_words_of_version_3(record: Any) -> bool:
    """True for any network but those of earlier versions, which have up to 5 layers of up to 64 tanh units."""
    name, _, argument = (record["model"] or "").partition(":")
    widths = argument.split(",")
    return name == "mlp" and not (len(widths) <= 5 and all(each.isdecimal() and int(each) <= 64 for each in widths))


def _has_words_of_version_2(record: Any) -> bool:
    """True if the record has a model or a schedule whose name version 1 could hold, but would not understand."""
    model = record["model"] or ""
    is_new_classifier = re.match(r"softmax|logistic:\d", model) is not None
    is_new_polynomial = model.startswith("poly") and len(record["data"]["x_names"]) > 1
    return (
        is_new_classifier or is_new_polynomial or record["settings"]["schedule"] in ("StepDecay", "WarmupCosineDecay")
    )
