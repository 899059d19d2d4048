"""Saying what the trainer did, and which parts of it were chosen."""

from gdviz.describe import result_text, sentence, settings_of, terminal_text
from gdviz.messages import tell
from gdviz.run import Run
from gdviz.words import Words


def report(run: Run, chosen: list[str], *, unfinished: bool) -> None:
    say = Words()
    phrases = settings_of(run, say)
    if run.loss is not None and run.loss.kind == "huber":
        phrases["loss"] += f" (threshold {run.loss.delta:g})"
    picked = f" (chosen for you: {', '.join(chosen)})" if chosen else ""
    lines = [f"Trained: {sentence(phrases)}{picked}.", f"{result_text(run, say)}.", *run.notes]
    if unfinished:
        lines.append("It had not settled by then. Give epochs to go further.")
    tell(terminal_text("\n  ".join(lines)))
