// What the viewer and the playground need on a phone.
import { byId } from "./page.js";

/** A finger that has moved this far shows which way it is going. */
const SWIPE_PX = 8;

/** A browser makes no click of a tap while another finger is down, as on the stick. */
function allowSecondFinger() {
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

/** A browser moves a slider to a finger as it lands, before it knows whether that finger will scroll. */
function holdSlidersWhileScrolling() {
  /** @type {{slider: HTMLInputElement, start: PointerEvent, before: string, asked: string, scrolls: boolean} | null} */
  let held = null;
  const letSlide = () => {
    if (!held) return;
    const { slider, asked, scrolls } = held;
    held = null;
    if (scrolls) return;
    slider.value = asked;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const panel = byId("panel");
  panel.addEventListener("pointerdown", (start) => {
    const slider = start.target;
    if (start.pointerType === "touch" && slider instanceof HTMLInputElement && slider.type === "range")
      held = { slider, start, before: slider.value, asked: slider.value, scrolls: false };
  });
  panel.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!held) return;
    held.scrolls ||= Math.abs(clientY - held.start.clientY) > SWIPE_PX;
    if (!held.scrolls && Math.abs(clientX - held.start.clientX) > SWIPE_PX) letSlide();
  });
  panel.addEventListener("pointercancel", () => held && (held.scrolls = true));
  for (const end of ["touchend", "touchcancel"]) panel.addEventListener(end, letSlide);
  panel.addEventListener(
    "input",
    (event) => {
      if (event.target !== held?.slider) return;
      held.asked = held.slider.value;
      held.slider.value = held.before;
      event.stopPropagation();
    },
    true,
  );
}

/** A phone draws no scroll bar. */
function showThatThePanelGoesOn() {
  const end = document.createElement("div");
  const more = Object.assign(document.createElement("div"), { id: "more", textContent: "More below ▾" });
  more.ariaHidden = "true";
  byId("panel").append(end, more);
  const follow = (/** @type {IntersectionObserverEntry[]} */ entries) =>
    more.classList.toggle("needed", !entries[entries.length - 1].isIntersecting);
  new IntersectionObserver(follow, { root: byId("panel"), rootMargin: "16px" }).observe(end);
}

export function fitForFingers() {
  allowSecondFinger();
  holdSlidersWhileScrolling();
  showThatThePanelGoesOn();
}
