"""What a run file's header holds, version by version. These names are the format: they never change.

A version that has been released is never edited. Unknown keys are refused, since a reader that ignored one, such as
a new term in the cost, would draw a false picture. docs/run-file.md explains each key.
"""

import re
from typing import Any, Literal

import msgspec

Entry = str
"""The name of an array in the archive."""
Point = tuple[float, ...]


class Strict(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A key with a default is written only where it has another value."""


class DataV1(Strict):
    x: Entry
    y: Entry
    x_names: tuple[str, ...]
    y_name: str
    test_x: Entry | None
    test_y: Entry | None
    classes: tuple[str, ...]


class ScalingV1(Strict):
    x_shift: Entry
    x_scale: Entry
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
    origin: Entry
    basis: Entry
    explained: tuple[float, float]
    pair: tuple[str, str] | None


class SurfaceV1(Strict):
    axes: tuple[Entry, ...]
    values: Entry
    window: Entry
    minima: Entry
    plane: PlaneV1 | None


class PredictionsV1(Strict):
    snapshots: Entry
    inputs: Entry
    values: Entry
    accuracy: Entry | None
    calibrated: bool = True


class UpdatesV1(Strict):
    gradient: Entry
    lr: Entry
    batches: Entry | None


class RunV1(Strict):
    steps: Entry
    params: dict[str, Entry]
    cost: Entry
    test_cost: Entry | None
    name: str
    unit: str
    trained: dict[str, Entry] | None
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
    rates: Entry | None = None


VERSIONS: dict[int, type[Strict]] = {1: RunV1, 2: RunV2}


def migrated(record: Any, version: int) -> RunV2:
    """Check a header's run against the version that it claims, and bring it to the newest."""
    msgspec.convert(record, VERSIONS[version])
    # Version 2 only adds to version 1, and its defaults say what a version 1 file meant.
    return msgspec.convert(record, RunV2)


def oldest_version(record: Any) -> int:
    """The first version that can hold all of a run, so that as many releases as possible open its file."""
    for version, schema in VERSIONS.items():
        try:
            msgspec.convert(record, schema)
        except msgspec.ValidationError:
            continue
        if version > 1 or not _has_words_of_version_2(record):
            return version
    raise AssertionError("the newest version holds every run")


def _has_words_of_version_2(record: Any) -> bool:
    """Text that version 1 has room for, and no meaning."""
    model = record["model"] or ""
    is_new_classifier = re.match(r"softmax|logistic:\d", model) is not None
    is_new_polynomial = model.startswith("poly") and len(record["data"]["x_names"]) > 1
    return (
        is_new_classifier or is_new_polynomial or record["settings"]["schedule"] in ("StepDecay", "WarmupCosineDecay")
    )
