// The table of contents. It lists a lesson's beats from the first visit on, and never folds them away.

element("contents")
  .querySelectorAll(".lesson")
  .forEach((entry, place) => {
    const [title, ...beats] = entry.querySelectorAll("a");
    lessons[place].list = entry.querySelector("ol");
    lessons[place].reels.forEach((reel, number) => {
      reel.link = beats[number] ?? title;
    });
  });

const contentsAreOpen = () => !element("contents").hidden;

function setContents(open) {
  if (!open && element("contents").contains(document.activeElement)) stage.focus();
  element("contents").hidden = !open;
  element("show-contents").ariaExpanded = open;
  scrollToCurrent();
}

function toggleContents() {
  chooseContents(!contentsAreOpen());
  if (contentsAreOpen()) reel.link.focus();
}

/** Only the contents scroll. `scrollIntoView` would also move a deck or a notebook around the player. */
function scrollToCurrent() {
  const view = element("contents").getBoundingClientRect();
  const lesson = reel.link.closest(".lesson").getBoundingClientRect();
  const { top } = reel.link.getBoundingClientRect();
  // As much of the lesson as fits, down to its last beat.
  const wanted = Math.max(lesson.bottom - view.bottom, Math.min(lesson.top - view.top, 0));
  element("contents").scrollTop += Math.min(wanted, top - view.top);
}

function markCurrent() {
  for (const each of reels) each.link.ariaCurrent = each === reel ? "step" : null;
  if (reel.isBeat) listBeats(reel.lesson);
  scrollToCurrent();
}

/** A beat that is still to come has only its number, since its caption may answer the question on screen. */
function listBeats(lesson) {
  lesson.list.hidden = false;
  lesson.reels.forEach((beat, place) => {
    const isToCome = beat.link.parentElement.classList.toggle("to-come", beat.offset > reel.offset);
    beat.link.textContent = isToCome ? place + 1 : beat.caption || beat.steps.at(-1);
  });
}

document.addEventListener("reelchange", markCurrent);
element("show-contents").addEventListener("click", toggleContents);
element("show-contents").hidden = !byBeats;
