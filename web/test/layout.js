/** Runs in the page. It lists controls that are small for a finger, and parts that overlap or leave the screen. */
export function layoutFaults() {
  const shown = (selector) =>
    [...document.querySelectorAll(selector)]
      .filter((element) => element.checkVisibility({ visibilityProperty: true }))
      .map((element) => [element.id || element.textContent, element.getBoundingClientRect()]);
  const small = shown(".go2 :is(button, select, a, [type=range], label.tick), #stick")
    .filter(([, box]) => Math.min(box.width, box.height) < 40)
    .map(([name]) => `${name} is small`);
  const parts = shown("#bar > *, #state > *, #stage, #root, #stick, #drive p, #legend, #timeline > *, #panel");
  const outside = parts
    .filter(([, box]) => box.left < 0 || box.right > innerWidth + 1 || box.bottom > innerHeight + 1)
    .map(([name]) => `${name} is off the screen`);
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const overlaps = parts.flatMap(([name, box], i) =>
    parts.slice(i + 1).flatMap(([other, its]) => (overlap(box, its) ? [`${name} overlaps ${other}`] : [])),
  );
  return [...small, ...outside, ...overlaps];
}
