// The viewer's keys for its buttons and its speed. drive.js has those that drive. All are as in `go2 teleop`.
import { byId, showSliders } from "./page.js";

/** @type {Record<string, string>} */
const STOPS = { " ": "halt", x: "emergency_stop" };
/** @type {Record<string, string>} */
const REQUESTS = { 1: "stand", 2: "walk", 3: "lie_down", 0: "reset", r: "resume" };
/** @type {Record<string, number>} */
const SPEED_STEPS = { "+": 1, "=": 1, "-": -1 };

/**
 * @param {() => string[]} offered The ids of the controls that do something now.
 * @param {(action: string) => void} act
 */
export function listenToKeys(offered, act) {
  /** @param {KeyboardEvent} event */
  function handle(event) {
    // A recording has no stops, and leaves the keys to the page.
    if (event.ctrlKey || event.metaKey || event.altKey || !offered().includes("emergency_stop")) return;
    // On some layouts, a letter of ours is in the place of a key that drives.
    if (event.defaultPrevented) return;
    const key = event.key.toLowerCase();
    const pressed = event.type === "keydown" && !event.repeat;
    const focused = document.activeElement;
    if (key in STOPS) {
      // Or the space bar would also press the button that has the focus, which may be Resume.
      if (!focused?.matches("[type=checkbox]")) event.preventDefault();
      if (pressed) act(STOPS[key]);
      return;
    }
    // Typing in a list chooses from it.
    if (!pressed || focused?.matches("select")) return;
    if (offered().includes(REQUESTS[key])) act(REQUESTS[key]);
    if (key in SPEED_STEPS) {
      byId("speed").stepUp(SPEED_STEPS[key]);
      showSliders();
    }
  }

  addEventListener("keydown", handle, true);
  addEventListener("keyup", handle, true);
}
