// Driving by keys and by an on-screen stick, for the viewer and the playground alike.

/** @typedef {[forward: number, left: number, turn: number]} Shares */

/** @type {Record<string, Shares>} */
const KEYS = {
  KeyW: [1, 0, 0],
  ArrowUp: [1, 0, 0],
  KeyS: [-1, 0, 0],
  ArrowDown: [-1, 0, 0],
  KeyA: [0, 0, 1],
  ArrowLeft: [0, 0, 1],
  KeyD: [0, 0, -1],
  ArrowRight: [0, 0, -1],
  KeyQ: [0, 1, 0],
  KeyE: [0, -1, 0],
};

/** @param {number} share */
const limited = (share) => Math.min(Math.max(share, -1), 1);

export class Drive {
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Shares | null} */
  #stick = null;
  element = document.createElement("div");
  #knob = this.element.appendChild(document.createElement("div"));

  constructor() {
    this.element.className = "go2-stick";
    this.element.title = "Drag, or hold W A S D. Q and E step sideways.";
    // In the capture phase, ahead of viser's own keys for the camera.
    addEventListener("keydown", (event) => this.#press(event), true);
    addEventListener("keyup", (event) => this.#held.delete(event.code), true);
    // No key-up follows these.
    addEventListener("blur", () => this.#letGo());
    document.addEventListener("visibilitychange", () => this.#letGo());
    this.element.onpointerdown = (event) => {
      this.element.setPointerCapture(event.pointerId);
      this.#tilt(event);
    };
    this.element.onpointermove = (event) => this.#stick && this.#tilt(event);
    this.element.onlostpointercapture = () => this.#letGo();
  }

  /** @returns {Shares | null} Each from -1 to 1, or null while nothing is held. */
  shares() {
    if (this.#stick || !this.#held.size) return this.#stick;
    /** @param {0 | 1 | 2} axis */
    const sum = (axis) => limited([...this.#held].reduce((total, key) => total + KEYS[key][axis], 0));
    return [sum(0), sum(1), sum(2)];
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const editing =
      event.code.startsWith("Arrow") &&
      event.target instanceof Element &&
      event.target.matches("input, select, [role=slider]");
    if (event.ctrlKey || event.metaKey || event.altKey) return this.#letGo();
    if (editing || !(event.code in KEYS)) return;
    this.#held.add(event.code);
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {PointerEvent} event */
  #tilt(event) {
    const { left, top, width } = this.element.getBoundingClientRect();
    const [right, down] = [event.clientX - left, event.clientY - top].map((at) => limited((at / width - 0.5) * 2.5));
    this.#stick = [-down, 0, Math.abs(right) < 0.15 ? 0 : -right];
    this.#knob.style.translate = `${right * 75}% ${down * 75}%`;
  }

  #letGo() {
    this.#held.clear();
    this.#stick = null;
    this.#knob.style.translate = "";
  }
}

/** @returns {string | null} What this browser lacks for a 3D view, if anything. */
export function missingFeature() {
  if (typeof WebAssembly === "undefined")
    return "This page needs WebAssembly, which this browser lacks or has turned off.";
  if (!document.createElement("canvas").getContext("webgl2"))
    return "This page needs WebGL 2, which this browser lacks or has turned off.";
  return null;
}
