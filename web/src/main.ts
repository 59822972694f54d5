import { allowSecondFinger, byId, missingFeature, showState } from "../../go2_deploy/viewer/static/page.js";

function giveUp(banner: string, hint: string, error: unknown): void {
  console.error(error);
  showState({ level: "stopped", banner, hint, button: "Reload" });
  byId("next").onclick = () => location.reload();
  byId("controls").hidden = byId("restart").hidden = byId("drive").hidden = true;
}

async function main(): Promise<void> {
  const missing = missingFeature();
  if (missing) return showState({ level: "stopped", banner: missing, hint: "Try another browser." });
  allowSecondFinger();
  const playground = await import("./playground")
    .then(({ Playground }) => Playground.start())
    .catch((error) => giveUp("The page could not be loaded in full.", "Check your connection, and reload.", error));
  Object.assign(window, { playground }); // for the console, the tests and the benchmark
  await playground?.run().catch((error) => giveUp("The simulation has stopped.", "Reload to start it again.", error));
}

void main();
