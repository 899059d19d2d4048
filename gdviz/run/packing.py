"""Between a run in memory and the newest schema of its file. Either side's names can change without the other's."""

from collections.abc import Callable, Mapping
from datetime import datetime

import numpy as np

from gdviz.base.arrays import Array, require
from gdviz.maths.data import Data, Scaling
from gdviz.maths.dates import TimeScale
from gdviz.maths.functions import Function
from gdviz.maths.losses import LOSSES, Loss
from gdviz.maths.penalties import Penalty
from gdviz.run import schema
from gdviz.run.parts import Plane, Predictions, SampledSurface, Updates
from gdviz.run.run import Run
from gdviz.run.schema import Entry
from gdviz.run.settings import Settings


class Packer:
    """Describes a run, and collects the arrays that the description names."""

    def __init__(self) -> None:
        self.arrays: dict[Entry, Array] = {}

    def run(self, run: Run) -> schema.RunV2:
        return schema.RunV2(
            steps=self._array(run.steps),
            params=self._histories(run.params),
            cost=self._array(run.cost),
            test_cost=self._optional(run.test_cost),
            name=run.name,
            unit=run.unit,
            trained=None if run.trained is None else self._histories(run.trained),
            data=None if run.data is None else self._data(run.data),
            scaling=None if run.scaling is None else self._scaling(run.scaling),
            model=run.model,
            loss=None if run.loss is None else self._loss(run.loss),
            function=None if run.function is None else self._function(run.function),
            settings=self._settings(run.settings),
            surface=None if run.surface is None else self._surface(run.surface),
            predictions=None if run.predictions is None else self._predictions(run.predictions),
            updates=None if run.updates is None else self._updates(run.updates),
            notes=run.notes,
            kept_step=run.kept_step,
            penalty=None if run.penalty is None else schema.PenaltyV2(l1=run.penalty.l1, l2=run.penalty.l2),
            rates=self._optional(run.rates),
        )

    def _array(self, array: Array) -> Entry:
        entry = f"a{len(self.arrays)}"
        self.arrays[entry] = array
        return entry

    def _optional(self, array: Array | None) -> Entry | None:
        return None if array is None else self._array(array)

    def _histories(self, histories: Mapping[str, Array]) -> dict[str, Entry]:
        return {name: self._array(values) for name, values in histories.items()}

    def _data(self, data: Data) -> schema.DataV2:
        return schema.DataV2(
            x=self._array(data.x),
            y=self._array(data.y),
            x_names=data.x_names,
            y_name=data.y_name,
            test_x=self._optional(data.test_x),
            test_y=self._optional(data.test_y),
            classes=data.classes,
            time_scales=tuple(
                schema.TimeScaleV2(column=scale.column, origin=scale.origin, unit=scale.unit)
                for scale in data.time_scales
            ),
        )

    def _scaling(self, scaling: Scaling) -> schema.ScalingV1:
        return schema.ScalingV1(
            x_shift=self._array(scaling.x_shift),
            x_scale=self._array(scaling.x_scale),
            y_shift=scaling.y_shift,
            y_scale=scaling.y_scale,
            name=scaling.name,
        )

    def _loss(self, loss: Loss) -> schema.LossV2:
        return schema.LossV2(kind=loss.key, factor=loss.factor, delta=loss.threshold)

    def _function(self, function: Function) -> schema.FunctionV1:
        return schema.FunctionV1(
            formula=function.formula,
            name=function.name,
            start=function.start,
            corners=function.corners,
            minima=function.minima,
        )

    def _settings(self, settings: Settings) -> schema.SettingsV2:
        return schema.SettingsV2(
            optimizer=settings.optimizer,
            lr=settings.lr,
            config=settings.config,
            schedule=settings.schedule,
            batch_size=settings.batch_size,
            seed=settings.seed,
            proximal=settings.proximal,
        )

    def _surface(self, surface: SampledSurface) -> schema.SurfaceV2:
        return schema.SurfaceV2(
            axes=tuple(self._array(axis) for axis in surface.axes),
            values=self._array(surface.values),
            window=self._array(surface.window),
            minima=self._array(surface.minima),
            plane=None if surface.plane is None else self._plane(surface.plane),
            coarse=surface.coarse,
            rows=surface.rows,
        )

    def _plane(self, plane: Plane) -> schema.PlaneV1:
        return schema.PlaneV1(
            origin=self._array(plane.origin), basis=self._array(plane.basis), explained=plane.explained, pair=plane.pair
        )

    def _predictions(self, predictions: Predictions) -> schema.PredictionsV1:
        return schema.PredictionsV1(
            snapshots=self._array(predictions.snapshots),
            inputs=self._array(predictions.inputs),
            values=self._array(predictions.values),
            accuracy=self._optional(predictions.accuracy),
            calibrated=predictions.calibrated,
        )

    def _updates(self, updates: Updates) -> schema.UpdatesV1:
        return schema.UpdatesV1(
            gradient=self._array(updates.gradient), lr=self._array(updates.lr), batches=self._optional(updates.batches)
        )


class Unpacker:
    """Builds a run from its description, reading each array that is named. Refuses what gdviz never writes."""

    def __init__(self, read_array: Callable[[Entry], Array]) -> None:
        self._array = read_array

    def run(self, run: schema.RunV2) -> Run:
        return Run(
            steps=self._integers(run.steps),
            params=self._histories(run.params),
            cost=self._array(run.cost),
            test_cost=self._optional(run.test_cost),
            name=run.name,
            unit=run.unit,
            trained=None if run.trained is None else self._histories(run.trained),
            data=None if run.data is None else self._data(run.data),
            scaling=None if run.scaling is None else self._scaling(run.scaling),
            model=run.model,
            loss=None if run.loss is None else self._loss(run.loss),
            function=None if run.function is None else self._function(run.function),
            settings=self._settings(run.settings),
            surface=None if run.surface is None else self._surface(run.surface),
            predictions=None if run.predictions is None else self._predictions(run.predictions),
            updates=None if run.updates is None else self._updates(run.updates),
            notes=run.notes,
            kept_step=run.kept_step,
            penalty=None if run.penalty is None else Penalty(l1=run.penalty.l1, l2=run.penalty.l2),
            rates=self._optional(run.rates),
        )

    def _optional(self, entry: Entry | None) -> Array | None:
        return None if entry is None else self._array(entry)

    def _integers(self, entry: Entry) -> Array:
        """Conversion would turn 0.5 and NaN into some integer without a word."""
        array = self._array(entry)
        with np.errstate(invalid="ignore"):
            require((array.astype(np.int64) == array).all(), f"Its array {entry} must hold whole numbers.")
        return array

    def _histories(self, entries: Mapping[str, Entry]) -> dict[str, Array]:
        return {name: self._array(entry) for name, entry in entries.items()}

    def _data(self, data: schema.DataV2) -> Data:
        dated = {scale.column for scale in data.time_scales}
        require(dated <= set(range(len(data.x_names))), "Its dates are not among its x columns.")
        return Data(
            x=self._array(data.x),
            y=self._array(data.y),
            x_names=data.x_names,
            y_name=data.y_name,
            test_x=self._optional(data.test_x),
            test_y=self._optional(data.test_y),
            classes=data.classes,
            time_scales=tuple(
                # NumPy reads only this one of ISO 8601's forms.
                TimeScale(column=scale.column, origin=datetime.fromisoformat(scale.origin).isoformat(), unit=scale.unit)
                for scale in data.time_scales
            ),
        )

    def _scaling(self, scaling: schema.ScalingV1) -> Scaling:
        return Scaling(
            x_shift=self._array(scaling.x_shift),
            x_scale=self._array(scaling.x_scale),
            y_shift=scaling.y_shift,
            y_scale=scaling.y_scale,
            name=scaling.name,
        )

    def _loss(self, loss: schema.LossV2) -> Loss:
        require(loss.kind in LOSSES, f"Its loss, {loss.kind[:40]!r}, is not known. Upgrade gdviz.")
        kind = LOSSES[loss.kind]
        return kind(factor=loss.factor, threshold=loss.delta if kind().takes_threshold else None)

    def _function(self, function: schema.FunctionV1) -> Function:
        points = [function.start, *function.corners, *function.minima]
        require(all(np.isfinite(point).all() for point in points), "Its function's points must be finite.")
        require(len(function.corners) in (0, 2), "Its function needs two corners, or none.")
        return Function(
            formula=function.formula,
            name=function.name,
            start=function.start,
            corners=function.corners,
            minima=function.minima,
        )

    def _settings(self, settings: schema.SettingsV2) -> Settings:
        require(settings.seed is None or settings.seed >= 0, "Its seed must be 0 or more.")
        return Settings(
            optimizer=settings.optimizer,
            lr=settings.lr,
            config=settings.config,
            schedule=settings.schedule,
            batch_size=settings.batch_size,
            seed=settings.seed,
            proximal=settings.proximal,
        )

    def _surface(self, surface: schema.SurfaceV2) -> SampledSurface:
        return SampledSurface(
            axes=tuple(self._array(axis) for axis in surface.axes),
            values=self._array(surface.values),
            window=self._array(surface.window),
            minima=self._array(surface.minima),
            plane=None if surface.plane is None else self._plane(surface.plane),
            coarse=surface.coarse,
            rows=surface.rows,
        )

    def _plane(self, plane: schema.PlaneV1) -> Plane:
        return Plane(
            origin=self._array(plane.origin), basis=self._array(plane.basis), explained=plane.explained, pair=plane.pair
        )

    def _predictions(self, predictions: schema.PredictionsV1) -> Predictions:
        return Predictions(
            snapshots=self._integers(predictions.snapshots),
            inputs=self._array(predictions.inputs),
            values=self._array(predictions.values),
            accuracy=self._optional(predictions.accuracy),
            calibrated=predictions.calibrated,
        )

    def _updates(self, updates: schema.UpdatesV1) -> Updates:
        batches = None if updates.batches is None else self._integers(updates.batches)
        return Updates(gradient=self._array(updates.gradient), lr=self._array(updates.lr), batches=batches)
