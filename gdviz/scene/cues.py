"""From beats as the teacher wrote them, or from pauses, to cues: the same, checked against the runs and panels."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace

from gdviz.base.arrays import require
from gdviz.base.messages import warn
from gdviz.drawing.text.markup import SPAN, plain
from gdviz.run.run import Run
from gdviz.scene.beats import Beat, zooms_of
from gdviz.scene.cells import Cell, require_able
from gdviz.scene.quoted import with_numbers_written
from gdviz.scene.request import Request
from gdviz.scene.visibility import cells_in_view, visibilities
from gdviz.stage.options import Annotation, Caption, Cue, Window
from gdviz.stage.panel import Panel, changed, options_of
from gdviz.stage.timeline.clock import Clock
from gdviz.stage.wording import Wording

_LETTERS_A_SECOND = 17
"""As subtitles for adults are timed."""
_WIDE_LETTER = 3
"""A Chinese or Japanese character takes as long to read as this many letters."""
_OPEN_FIELD = re.compile(r"\{[A-Za-z_]\w*(?::[^{}\s]+)?\}")


def with_cues(request: Request, whole: Sequence[Run], shown: Sequence[Run], cells: Sequence[Cell]) -> Request:
    """With a cue and a caption for each beat. `shown` are the runs as `steps` cuts them."""
    clock, part = Clock(whole, request.clock), Clock(shown, request.clock, request.steps)
    beats = request.beats
    if request.pause:
        beats = _beats_for_pauses(request.pause, request.captions, clock, part)
    elif not (beats or request.captions):
        beats = _beats_of_panels(cells, part)
    if not beats:
        return request
    steps = [clock.start]
    for number, beat in enumerate(beats, start=1):
        steps.append(_step_of(beat, steps[-1], clock, number))
    beats = [with_numbers_written(beat, step, clock) for beat, step in zip(beats, steps[1:], strict=True)]
    seen = visibilities(beats, shown, cells, request)
    all_notes = dict.fromkeys(note for each in seen for note in each.notes)
    say, cues, captions = Wording(request), [], []
    waiting = Cue(clock.start)
    for number, (beat, (shows, hidden, notes)) in enumerate(zip(beats, seen, strict=True), start=1):
        before, step = steps[number - 1], steps[number]
        caption = Caption(step, beat.caption, beat.values)
        _warn_of_open_fields([say.caption(caption), *map(say.caption, notes)], number)
        zooms = {zoom.name: _window(zoom, cells, number) for zoom in zooms_of(beat)}
        waiting = Cue(
            min(max(step, part.start), part.end),
            hidden.union(all_notes).difference(notes),
            shows=(waiting.shows | shows) - hidden,
            zooms={**waiting.zooms, **zooms},
        )
        # A beat that is outside the part has no place, but what it revealed must still come.
        overlap = min(max(before, step), part.end) - max(min(before, step), part.start)
        if waiting.step == step or overlap > 0:
            captions.append(replace(caption, step=waiting.step))
            cues.append(replace(waiting, seconds_to_read=_seconds_to_read(plain(say.caption(caption)))))
            waiting = Cue(step)
            # What a later beat brings back was put away on purpose.
            to_come = frozenset.intersection(*(each.hidden for each in seen[:number]))
    require(cues, "No beat falls within these steps. Choose others, or leave steps out.")
    late = waiting.shows & to_come
    cues[-1] = replace(cues[-1], hidden=cues[-1].hidden - late, shows=cues[-1].shows | late)
    cues = [replace(cue, arrangement=cells_in_view(cells, shown, cue.hidden)) for cue in cues]
    annotations = (*request.annotations, *all_notes)
    return replace(request, cues=_with_changes(cues, all_notes), captions=tuple(captions), annotations=annotations)


def _warn_of_open_fields(texts: Sequence[str], number: int) -> None:
    if fields := _OPEN_FIELD.findall(re.sub(SPAN, "", " ".join(texts))):
        advice = 'Give a plain field and its value, as in Beat("It costs {cost}", values={"cost": run.cost}).'
        warn(f"Beat {number} shows {', '.join(fields)} as it is typed. {advice}")


def _with_changes(cues: Sequence[Cue], notes: Collection[Annotation]) -> tuple[Cue, ...]:
    """Return the cues with what each takes out of view, and with the annotations that it brings."""
    befores = [cues[0].hidden.union(notes), *(cue.hidden for cue in cues)]
    return tuple(
        replace(cue, hides=cue.hidden - before, notes=frozenset(note for note in notes if note in before - cue.hidden))
        for before, cue in zip(befores, cues, strict=False)
    )


def _beats_of_panels(cells: Sequence[Cell], part: Clock) -> list[Beat]:
    """Where several panels ask for beats, the one with the most to tell has its way."""
    steps = part.moments.tolist()
    asked = max((panel.own_beats(runs, steps) for panel, runs in cells), key=len)
    beats = [beat if isinstance(beat, Beat) else Beat(**beat._asdict()) for beat in asked]
    # Unless it says otherwise, the first beat is at the first step that is shown.
    return [replace(beat, to=part.start) if beat.to is None else beat for beat in beats[:1]] + beats[1:]


def _beats_for_pauses(pauses: Sequence[float], captions: Sequence[Caption], clock: Clock, part: Clock) -> list[Beat]:
    """One to each pause, and one on to the end. A caption changes only between beats, so its step is a pause too."""
    for step in pauses:
        require(clock.start <= step <= clock.end or step == math.inf, f"Cannot pause at {step:g}: {_extent(clock)}.")

    def within(step: float) -> float:
        return float(min(max(step, part.start), part.end))

    stops = {within(step) for step in pauses if step >= part.start}
    starts = [within(caption.step) for caption in captions]
    timed = list(captions) if starts[:1] == [part.start] else [Caption(part.start, ""), *captions]
    beats: list[Beat] = []
    for caption, following in zip(timed, [*timed[1:], None], strict=True):
        start, end = within(caption.step), part.end if following is None else within(following.step)
        own = {stop for stop in stops if start < stop < end or (stop == start and not beats)}
        beats += [Beat(caption.text, to=step, values=caption.values) for step in sorted({*own, end})]
    return beats


def _step_of(beat: Beat, before: float, clock: Clock, number: int) -> float:
    if beat.to is None:
        return before
    if isinstance(beat.to, str):
        return clock.start if beat.to == "start" else clock.end
    require(clock.start <= beat.to <= clock.end, f"Beat {number} plays to {beat.to:g}, but {_extent(clock)}.")
    return float(beat.to)


def _extent(clock: Clock) -> str:
    whose = "the run goes" if len(clock.runs) == 1 else "the runs go"
    return f"{whose} from {clock.unit} {clock.start:.0f} to {clock.end:.0f}"


def _window(zoom: Panel, cells: Sequence[Cell], number: int) -> Window:
    """The limits, once each panel of that name is known to take them."""
    alike = [(panel, runs) for panel, runs in cells if panel.name == zoom.name]
    require(alike, f"Beat {number} zooms the {zoom.name} panel, which this scene does not have. Add it to panels.")
    xlim, ylim = options_of(zoom)["xlim"], options_of(zoom)["ylim"]
    for panel, runs in alike:
        require_able(changed(panel, {"xlim": xlim, "ylim": ylim}), runs)
    return xlim, ylim


def _seconds_to_read(text: str) -> float:
    return sum(_WIDE_LETTER if unicodedata.east_asian_width(each) == "W" else 1 for each in text) / _LETTERS_A_SECOND
