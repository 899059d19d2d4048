"""A scene's timing and words as a `Clip`, which is all that export/ knows of it."""

from collections.abc import Iterator

from gdviz.drawing.text.markup import plain, reads_as_plain
from gdviz.export import PLAYER_LABELS, Clip, ClipBeat, ClipStop
from gdviz.scene.render import description
from gdviz.scene.render.figure import Plan
from gdviz.stage.timeline import Timeline


def clip_of(plan: Plan) -> Clip:
    """Return the scene's timing and words, without drawing anything."""
    timeline, say, positions = plan.timeline, plan.say, plan.timeline.positions
    title = say.own(str(plan.options.title or "Gradient descent"))
    beats = [_beat(plan, number) for number in range(len(timeline.beats) if plan.options.pauses else 0)]
    captions = _captions(plan)
    stops = list(_stops_in_beats(timeline) if timeline.beats else timeline.stops)
    states = description.states(plan, [positions[frame] for frame in stops]) if beats else [""] * len(stops)
    return Clip(
        size=plan.options.size,
        duration=plan.options.duration,
        held=[frame > 0 and position == positions[frame - 1] for frame, position in enumerate(positions)],
        stops=[
            ClipStop(frame, timeline.reached(positions[frame]), state)
            for frame, state in zip(stops, states, strict=True)
        ],
        title=plain(title),
        keeps_title=not reads_as_plain(title),
        captions={first: plain(text) for first, text in captions.items()},
        keeps_captions=not all(map(reads_as_plain, captions.values())),
        name=plan.name,
        section=plan.section and say(plan.section),
        player_labels={name: say(label) for name, label in PLAYER_LABELS.items()},
        beats=beats,
        description=description.description(plan),
        notes=description.notes(plan),
        steps=[f"{say(timeline.unit)} {timeline.reached(position)}" for position in positions],
    )


def _beat(plan: Plan, number: int) -> ClipBeat:
    frames = plan.timeline.beats[number]
    resting = plan.timeline.positions[frames[-1]]
    caption = plan.say.caption(plan.options.captions[number])
    return ClipBeat(
        frames,
        rest=_rest(plan.timeline, frames),
        caption=plain(caption),
        description=description.beat_description(plan, resting),
        notes=description.beat_notes(plan, resting),
        needs_typesetting=not reads_as_plain(caption),
    )


def _rest(timeline: Timeline, beat: range) -> int:
    return timeline.positions.index(timeline.positions[beat[-1]], beat.start)


def _stops_in_beats(timeline: Timeline) -> Iterator[int]:
    """Yield the new steps that each beat trains through, and then its rest.

    A beat opens on the picture before it, which its caption does not fit. Nor does the caption fit a rewind's steps.
    """
    positions, reached = timeline.positions, timeline.start - 1
    for beat in timeline.beats:
        end = positions[beat[-1]].clock
        for stop in timeline.stops:
            if stop in beat and reached < positions[stop].clock < end and positions[stop].reveal == 1:
                yield stop
        yield _rest(timeline, beat)
        reached = end


def _captions(plan: Plan) -> dict[int, str]:
    """Return each caption that is shown, by its first frame."""
    firsts: dict[int, int] = {}
    for frame, position in enumerate(plan.timeline.positions):
        firsts.setdefault(position.caption, frame)
    return {
        firsts[number]: plan.say.caption(each) for number, each in enumerate(plan.options.captions) if number in firsts
    }
