// What the viewer and the playground share, beside the stick: the state, the legend, and the sliders.

/** @typedef {[red: number, green: number, blue: number]} Rgb */
/** @typedef {{title: string, low: string, high: string, ramp: Rgb[], unknown: Rgb}} Legend */
/**
 * @typedef {object} State
 * @property {string} level "ok", "warning" or "stopped"
 * @property {string} banner What is true now.
 * @property {string} hint What to do next.
 * @property {string} [button] The label of the button that does it.
 * @property {string} [notice] A refusal, or another thing that went wrong.
 */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * Only a change is written, or a screen reader would repeat it and a click could miss.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** @param {State} state */
export function showState({ level, banner, hint, button = "", notice = "" }) {
  byId("state").dataset.level = level;
  for (const [id, text] of Object.entries({ banner, hint, next: button, notice })) write(id, text);
}

/** @param {Legend | null} legend */
export function showLegend(legend) {
  byId("legend").hidden = !legend;
  if (!legend) return;
  for (const part of /** @type {const} */ (["title", "low", "high"])) write(`legend-${part}`, legend[part]);
  byId("legend-ramp").style.background = `linear-gradient(to right, ${legend.ramp.map((rgb) => `rgb(${rgb})`)})`;
  byId("legend-unknown").style.background = `rgb(${legend.unknown})`;
}

/** Each slider's value, in the `output` beside it. */
export function showSliders() {
  for (const output of document.querySelectorAll("output[data-unit]")) {
    const slider = /** @type {HTMLInputElement} */ (output.nextElementSibling);
    output.textContent = `${slider.valueAsNumber} ${output.getAttribute("data-unit")}`;
  }
}

/**
 * The second half of a double click would hit whatever the first half has put under the pointer.
 * @param {string} exempt A selector of the buttons that take every click.
 */
export function ignoreSecondClicks(exempt) {
  addEventListener(
    "click",
    (event) => {
      const button = event.target instanceof Element && event.target.closest(".go2 button");
      if (event.detail > 1 && button && !button.matches(exempt)) event.stopPropagation();
    },
    true,
  );
}

/** @returns {string | null} What this browser lacks for a 3D view, if anything. */
export function missingFeature() {
  if (typeof WebAssembly === "undefined")
    return "This page needs WebAssembly, which this browser lacks or has turned off.";
  if (!document.createElement("canvas").getContext("webgl2"))
    return "This page needs WebGL 2, which this browser lacks or has turned off.";
  return null;
}
