import { byId, ignoreSecondClicks, missingFeature, showState } from "../../go2_deploy/viewer/static/page.js";
import { fitForFingers } from "../../go2_deploy/viewer/static/touch.js";
import { progress } from "./download";

const SLOW_MS = 10_000;

/** Returns what ends it. The page's own script comes with no progress, so a reload is offered in any case. */
function showLoading(): () => void {
  let advice = {};
  const slow = setTimeout(() => (advice = { hint: "If the number stands still, reload.", button: "Reload" }), SLOW_MS);
  const tick = setInterval(() => {
    showState({
      level: "ok",
      banner: `Loading, ${(progress.bytes / 1e6).toFixed(1)} MB so far…`,
      hint: "It takes about 30 MB.",
      ...advice,
    });
  }, 200);
  return () => {
    clearTimeout(slow);
    clearInterval(tick);
  };
}

function giveUp(banner: string, hint: string, error: unknown): void {
  console.error(error);
  showState({ level: "stopped", banner, hint, button: "Reload" });
  byId("next").onclick = () => location.reload();
  byId("controls").hidden = byId("restart").hidden = byId("drive").hidden = true;
}

async function main(): Promise<void> {
  const missing = missingFeature();
  if (missing) return showState({ level: "stopped", banner: missing, hint: "Try another browser." });
  fitForFingers();
  ignoreSecondClicks("#shove");
  byId("next").onclick = () => location.reload();
  const loaded = showLoading();
  const playground = await import("./playground")
    .then(({ Playground }) => Playground.start())
    .finally(loaded)
    .catch((error) => giveUp("The page could not be loaded in full.", "Check your connection, and reload.", error));
  Object.assign(window, { playground }); // for the console, the tests and the benchmark
  await playground?.run().catch((error) => giveUp("The simulation has stopped.", "Reload to start it again.", error));
}

void main();
