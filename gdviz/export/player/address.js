// The page's address, which names the current beat, as in "#momentum-3".

const lessonCalled = (name) => lessons.find((each) => each.address === name) ?? lessons.find((each) => each.name === name);

function decoded(hash) {
  try {
    return decodeURIComponent(hash);
  } catch {
    return hash;
  }
}

/** Go as near as the page allows, and say so if that is not all the way. */
function followAddress(hash) {
  const address = decoded(hash).slice(1).toLowerCase();
  const [, name, number] = address.match(/^(.+)-(\d+)$/) ?? [];
  const named = lessonCalled(name)?.reels[number - 1] ?? lessonCalled(address)?.reels[0];
  const nearest = named ?? lessonCalled(name)?.reels[0];
  if (nearest?.isBeat) pauseAtEndOf(nearest);
  else if (nearest) playBeat(nearest);
  else if (!reel) start();
  writeAddress();
  setNotice(named || !address ? "" : `${labels.unknownAddress} ${decoded(hash)}`);
}

/** It is replaced, so that the browser's Back button does not have to go through every beat. */
function writeAddress() {
  if (!embedded) history.replaceState(null, "", location.href.split("#")[0] + reel.link.hash);
}

function setNotice(text) {
  element("notice").textContent = text;
}

function onLink(event) {
  const link = event.target.closest("a");
  if (!link) return;
  // In a frame the address is not seen, and a notebook's frame would load the notebook.
  if (embedded) {
    event.preventDefault();
    followAddress(link.getAttribute("href"));
  }
  if (!hasRoomForContents()) setContents(false);
}

function startAtAddress() {
  document.addEventListener("reelchange", writeAddress);
  document.addEventListener("reelchange", () => setNotice(""));
  window.addEventListener("hashchange", () => followAddress(location.hash));
  element("notice").addEventListener("click", () => setNotice(""));
  element("contents").addEventListener("click", onLink);
  followAddress(location.hash);
}
