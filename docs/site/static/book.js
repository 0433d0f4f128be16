// Formulas and pictures change the page's height as they load, which moves a linked heading
// out of view. So go to it again when they are done, unless the reader has begun to scroll.
let moved = false;
for (const kind of ["wheel", "touchmove", "keydown", "mousedown"]) {
  addEventListener(kind, () => (moved = true), { once: true, passive: true });
}
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  const heading = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!moved) heading?.scrollIntoView();
});
