// What we add to viser's page: the banner, the readout, the two stops and the stick. overlay.py is the other end.
import { Drive, missingFeature } from "./drive.js";

const SEND_MS = 50;
const SILENT_MS = 1500;

/**
 * @param {HTMLElement} parent
 * @param {string} tag
 * @param {string} className
 */
function add(parent, tag, className, textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

const panel = add(document.body, "div", "go2-panel");
const banner = add(panel, "div", "go2-banner");
const stops = add(panel, "div", "go2-stops");
const readout = add(panel, "div", "go2-readout");
const missing = missingFeature();
if (missing) add(panel, "div", "go2-banner stopped", missing);
banner.role = "status";
stops.hidden = true;
document.title = "Go2";

/** @type {Drive | null} */
let drive = null;
let seenS = 0;
let heardMs = 0;
let wasDriving = false;
let socket = connect();

function connect() {
  const opened = new WebSocket(`ws://${location.host}/go2/socket`);
  opened.onmessage = (event) => {
    const news = JSON.parse(event.data);
    [seenS, heardMs] = [news.time_s, performance.now()];
    [banner.className, banner.textContent] = [`go2-banner ${news.level}`, news.banner];
    [readout.textContent, stops.hidden] = [news.readout, !news.stops];
    if (news.drives && !drive) document.body.append((drive = new Drive()).element);
  };
  opened.onclose = () => setTimeout(() => (socket = connect()), 1000);
  return opened;
}

/** @param {object} word */
function send(word) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ seen_s: seenS, ...word }));
}

add(stops, "button", "go2-halt", "Halt").onclick = () => send({ stop: "halt" });
add(stops, "button", "go2-emergency", "Emergency stop").onclick = () => send({ stop: "emergency_stop" });
stops.title = "A halted robot keeps balancing. After an emergency stop it drops.";

setInterval(() => {
  const shares = drive?.shares();
  send(shares || wasDriving ? { drive: shares ?? [0, 0, 0] } : {});
  wasDriving = Boolean(shares);
  if (performance.now() - heardMs > SILENT_MS)
    [banner.className, banner.textContent] = ["go2-banner stopped", "no connection: these controls do nothing"];
}, SEND_MS);
