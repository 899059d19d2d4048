// Puts a reel's video on the stage. The picture before it stays up until the new one is there, so nothing flashes.

const stage = element("stage");
const emptyVideo = element("video").cloneNode();
// Milliseconds. A browser says that a picture is ready a little before it paints it.
const TIME_TO_PAINT = 250;
// Videos that quick presses have skipped. WebKitGTK can freeze if one is discarded just after it began to load.
const MOST_LOADING = 8;

let video = element("video");

function loadVideo(reel) {
  video.pause();
  video.removeAttribute("id");
  video.ariaHidden = true;
  if (!video.src) discard(video);
  [...stage.querySelectorAll(".loading")].slice(0, -MOST_LOADING).forEach(discard);

  video = emptyVideo.cloneNode();
  video.classList.add("loading");
  video.muted = true;
  video.ariaLabel = reel.caption || reel.lesson.title;
  // Browsers seek in a blob more reliably than in a data: address.
  video.src = URL.createObjectURL(new Blob([bytesOf(reel.video)], { type: "video/mp4" }));
  stage.append(video);
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** Browsers allow only so many decoders, and are slow to free those of forgotten videos. */
function discard(old) {
  URL.revokeObjectURL(old.src);
  old.removeAttribute("src");
  old.load();
  old.remove();
}

/** Listens to whichever video is the current one. */
function onVideo(type, listener) {
  stage.addEventListener(type, ({ target }) => target === video && listener(), { capture: true });
}

onVideo("seeked", () => {
  if (video.seeking || !video.classList.contains("loading")) return;
  video.classList.remove("loading");
  const covered = [...stage.children].filter((other) => other !== video);
  setTimeout(() => covered.forEach(discard), TIME_TO_PAINT);
});
