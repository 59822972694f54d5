// The viewer's page around viser's canvas. overlay.py is the other end.
import { Drive } from "./drive.js";
import { listenToKeys } from "./keys.js";
import { byId, ignoreSecondClicks, missingFeature, showLegend, showSliders, showState, write } from "./page.js";
import { showPlots } from "./plots.js";
import { fitForFingers } from "./touch.js";

const SEND_MS = 50;
const SILENT_MS = 1500;
/** The server's value of a control is not shown over one that was just set here. */
const ECHO_MS = 700;
/** Counted in ticks of our own timer, so that a page that froze still shows what it was told meanwhile. */
const NOTICE_TICKS = 100;
/** It is not sent again, since a stop that came much later would be a surprise too. */
const LOST = "The connection broke, so your last click may not have arrived.";
const FROZEN = "The 3D view is not live. It comes back by itself.";
const CHOICES = ["joint", "map_delay", "colouring", "lidar", "seek_s"];
const CONTROLS = [
  ...[...document.querySelectorAll("[data-action]")].map(({ id }) => id),
  ...CHOICES,
  "speed",
  "push_m_s",
  "policy",
];

fitForFingers();
ignoreSecondClicks("#halt, #emergency_stop");
const missing = missingFeature();
const drive = new Drive(byId("stick"));

/** @type {Record<string, number>} */
const setMs = {};
let [seenS, heardMs, wasDriving, nextAction] = [0, performance.now(), false, ""];
/** @type {string[]} */
let offered = [];
/** @type {string[]} */
let deaths = [];
let [heardNotice, heldNotice, heldTicks, silentTicks] = ["", "", 0, 0];
/** On this connection. */
let [actionsSent, actionsHeard] = [0, 0];
let lost = "";
let wasPictured = false;
let socket = connect();

/**
 * @param {string[]} controls
 * @param {string[]} kept These are greyed, and not hidden, while they do nothing.
 */
function offer(controls, kept = []) {
  offered = controls;
  for (const id of CONTROLS) {
    (byId(id).closest("label") ?? byId(id)).hidden = !controls.includes(id) && !kept.includes(id);
    byId(id).disabled = !controls.includes(id) && kept.includes(id);
  }
  byId("drive").classList.toggle("idle", !controls.includes("drive"));
  byId("timeline").hidden = !controls.includes("seek_s");
  drive.enabled = controls.includes("drive");
}

/**
 * @param {string[]} names
 * @param {string} present
 */
function showPolicies(names, present) {
  const row = byId("policies");
  const shown = [...row.children].map((button) => button.textContent);
  if (JSON.stringify(shown) !== JSON.stringify(names)) row.replaceChildren(...names.map(policyButton));
  for (const button of row.children) button.setAttribute("aria-pressed", String(button.textContent === present));
}

/** @param {string} name */
function policyButton(name) {
  const button = document.createElement("button");
  button.textContent = name;
  button.onclick = () => act("policy", { policy: name });
  return button;
}

/** @param {string[]} names */
function showJoints(names) {
  const shown = [...byId("joint").querySelectorAll("option")].map(({ value }) => value);
  if (String(shown) === String(["", ...names])) return;
  byId("joint").replaceChildren(new Option("the nearest to its limit", ""), ...names.map((name) => new Option(name)));
}

/** @param {string} text The fields of `News` in overlay.py. */
function show(text) {
  const news = JSON.parse(text);
  [seenS, heardMs, nextAction, deaths] = [news.time_s, performance.now(), news.state.action, news.deaths];
  write("title", (document.title = news.title));
  if (news.notice && news.notice !== heardNotice) [heldNotice, heldTicks] = [news.notice, NOTICE_TICKS];
  [heardNotice, silentTicks, actionsHeard] = [news.notice, 0, news.actions_heard];
  dispatchEvent(new Event("go2-news")); // for picture.js
  const pictured = document.documentElement.classList.contains("pictured");
  wasPictured ||= pictured;
  const notices = [
    missing,
    wasPictured && !pictured && FROZEN,
    lost,
    ...deaths,
    heldTicks > 0 ? heldNotice : heardNotice,
  ];
  showState({ ...news.state, notice: notices.filter(Boolean).join("\n") });
  showLegend(news.legend);
  offer(news.controls, news.mode_buttons);
  showJoints(news.joints);
  showPolicies(news.policies, news.policy);
  document.body.classList.toggle("stale", !news.figures);
  [byId("panel").hidden, byId("figures").hidden, byId("drive").hidden] = [false, !news.figures, !news.drives];
  [byId("speed").max, byId("seek_s").max] = [news.top_speed, news.length_s];
  for (const id of CHOICES.filter((id) => performance.now() - (setMs[id] ?? -ECHO_MS) > ECHO_MS))
    Object.assign(byId(id), { [id === "lidar" ? "checked" : "value"]: news.choices[id] });
  write("clock", `${news.choices.seek_s.toFixed(1)} s`);
  showSliders();
  if (!news.figures) return;
  write("readout", news.figures.readout);
  write("torque", news.figures.torque);
  showPlots(news.figures);
}

/** @param {boolean} connected The line may only be slow, so the emergency stop stays. */
function showSilence(connected) {
  const hint = "Nothing here is current. The page comes back by itself when the viewer runs again.";
  const notice = [lost, ...deaths].filter(Boolean).join("\n");
  showState({ level: "stopped", banner: "No connection to the viewer", hint, notice });
  showLegend(null);
  offer(offered.filter((id) => connected && id === "emergency_stop"));
  document.body.classList.add("stale");
  byId("panel").hidden = true;
}

function connect() {
  const opened = new WebSocket(`ws://${location.host}/go2/socket?paced`);
  opened.onmessage = (event) => show(event.data);
  opened.onclose = () => {
    if (actionsSent > actionsHeard) lost = LOST;
    actionsSent = actionsHeard = 0;
    setTimeout(() => (socket = connect()), 1000);
  };
  return opened;
}

/** @param {object} word */
function send(word) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ seen_s: seenS, ...word }));
}

/**
 * @param {string} action
 * @param {object} details
 */
function act(action, details = {}) {
  const open = socket.readyState === WebSocket.OPEN;
  [heldTicks, lost] = [0, open ? "" : LOST];
  actionsSent += Number(open);
  send({ action, push_m_s: byId("push_m_s").valueAsNumber, ...details });
}

for (const { id } of document.querySelectorAll("[data-action]")) byId(id).onclick = () => act(id);
byId("next").onclick = () => act(nextAction);
listenToKeys(
  () => offered,
  (action) => {
    drive.letGo();
    act(action);
  },
);
for (const id of CHOICES)
  byId(id).oninput = () => {
    setMs[id] = performance.now();
    send({ choose: { [id]: id === "lidar" ? byId(id).checked : byId(id).value } });
  };

setInterval(() => {
  const shares = offered.includes("drive") ? drive.shares() : null;
  send(shares || wasDriving ? { drive: shares ?? [0, 0, 0], speed: byId("speed").valueAsNumber } : {});
  wasDriving = Boolean(shares);
  heldTicks -= 1;
  // After the page itself froze, the news may only be waiting its turn.
  if (++silentTicks > 2 && performance.now() - heardMs > SILENT_MS) showSilence(socket.readyState === WebSocket.OPEN);
}, SEND_MS);
