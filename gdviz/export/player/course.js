// A course's table of contents, and the address that names the current beat.

// One for each reel, in order.
const links = [...element("contents").querySelectorAll("a")];
// course.css has the same width.
const roomForContents = matchMedia("(width >= 900px)");

const contentsAreOpen = () => !element("contents").hidden;
const currentLink = () => links[reels.indexOf(reel)];

function setContents(open) {
  if (element("contents").contains(document.activeElement)) stage.focus();
  element("contents").hidden = !open;
  element("show-contents").ariaExpanded = open;
  if (open) currentLink().scrollIntoView({ block: "nearest" });
}

function toggleContents() {
  setContents(!contentsAreOpen());
  if (contentsAreOpen()) currentLink().focus();
}

function markCurrent() {
  const current = currentLink();
  for (const link of links) link.ariaCurrent = link === current ? "step" : null;
  for (const lesson of element("contents").querySelectorAll("details")) lesson.open = lesson.contains(current);
  if (contentsAreOpen()) current.scrollIntoView({ block: "nearest" });
  // Replaced, so that the browser's Back button does not have to go through every beat.
  history.replaceState(null, "", location.href.split("#")[0] + current.hash);
}

/** "#momentum" stands for "#momentum-1". Returns false if the address names no beat. */
function followAddress() {
  const named = (hash) => reels[links.findIndex((link) => link.hash === hash)];
  const wanted = named(location.hash) ?? named(`${location.hash}-1`);
  if (wanted) visit(wanted);
  return Boolean(wanted);
}

function visit(wanted) {
  if (wanted.isBeat) pauseAtEndOf(wanted);
  else playBeat(wanted);
}

function startCourse() {
  document.addEventListener("reelchange", markCurrent);
  document.addEventListener("fullscreenchange", () => document.fullscreenElement && setContents(false));
  window.addEventListener("hashchange", followAddress);
  element("show-contents").addEventListener("click", toggleContents);
  for (const link of links) link.addEventListener("click", () => roomForContents.matches || setContents(false));
  element("show-contents").hidden = false;
  if (!followAddress()) start();
  setContents(roomForContents.matches && !embedded);
}
