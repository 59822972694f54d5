// What the viewer and the playground share, beside the stick: the state, the legend, and a second finger.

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

/** A browser makes no click of a tap while another finger is down, as on the stick. */
export function allowSecondFinger() {
  let shared = false;
  addEventListener("touchstart", (event) => (shared = event.touches.length > 1), true);
  addEventListener(
    "touchend",
    (event) => {
      for (const { target, clientX, clientY } of shared ? event.changedTouches : []) {
        const control = target instanceof Element && target.closest("button, label.tick");
        if (!(control instanceof HTMLElement) || !control.contains(document.elementFromPoint(clientX, clientY)))
          continue;
        if (event.cancelable) event.preventDefault();
        control.click();
      }
    },
    { capture: true, passive: false },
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
