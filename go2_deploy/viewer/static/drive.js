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

/** Of the stick's travel. A resting thumb commands nothing. */
const DEAD_ZONE = 0.2;

/** @param {number} share */
const limited = (share) => Math.min(Math.max(share, -1), 1);
/** @param {number} share */
const beyondDeadZone = (share) => (Math.sign(share) * Math.max(Math.abs(share) - DEAD_ZONE, 0)) / (1 - DEAD_ZONE);

export class Drive {
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Shares | null} */
  #stick = null;
  /** @type {number | null} */
  #finger = null;
  #tabbing = false;
  /** While it is not, the keys are left to the page. */
  enabled = true;
  /** @type {HTMLElement} */
  #element;
  /** @type {HTMLElement} */
  #knob;

  /** @param {HTMLElement} element The stick, with its knob inside. */
  constructor(element) {
    [this.#element, this.#knob] = [element, /** @type {HTMLElement} */ (element.firstElementChild)];
    // In the capture phase, ahead of a list's own keys and of viser's for the camera.
    addEventListener("keydown", (event) => this.#press(event), true);
    addEventListener("keyup", (event) => this.#held.delete(event.code), true);
    addEventListener("pointerdown", () => (this.#tabbing = false), true);
    // No key-up follows these.
    addEventListener("blur", () => this.letGo());
    document.addEventListener("visibilitychange", () => this.letGo());
    element.onpointerdown = (event) => {
      if (this.#finger !== null) return;
      element.setPointerCapture((this.#finger = event.pointerId));
      this.#tilt(event);
    };
    element.onpointermove = (event) => event.pointerId === this.#finger && this.#tilt(event);
    element.onlostpointercapture = (event) => event.pointerId === this.#finger && this.#centre();
  }

  /** @returns {Shares | null} Each from -1 to 1, or null while nothing is held. */
  shares() {
    if (this.#stick || !this.#held.size) return this.#stick;
    /** @param {0 | 1 | 2} axis */
    const sum = (axis) => limited([...this.#held].reduce((total, key) => total + KEYS[key][axis], 0));
    return [sum(0), sum(1), sum(2)];
  }

  letGo() {
    this.#held.clear();
    this.#centre();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return this.letGo();
    this.#tabbing ||= event.code === "Tab";
    // Someone who came to a slider by Tab has only the arrows to set it with.
    const setting = this.#tabbing && event.code.startsWith("Arrow") && document.activeElement?.matches("input, select");
    if (setting || !this.enabled || !(event.code in KEYS)) return;
    this.#held.add(event.code);
    event.preventDefault();
    event.stopPropagation();
  }

  /** @param {PointerEvent} event */
  #tilt(event) {
    const { left, top, width } = this.#element.getBoundingClientRect();
    const [right, down] = [event.clientX - left, event.clientY - top].map((at) => limited((at / width - 0.5) * 2.5));
    this.#stick = [beyondDeadZone(-down), 0, beyondDeadZone(-right)];
    this.#knob.style.translate = `${right * 75}% ${down * 75}%`;
  }

  #centre() {
    this.#stick = this.#finger = null;
    this.#knob.style.translate = "";
  }
}
