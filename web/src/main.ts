import { missingFeature } from "../../go2_deploy/viewer/static/drive.js";
import "./page.css";

async function main(): Promise<void> {
  const missing = missingFeature();
  if (missing) throw new Error(missing);
  const playground = await (await import("./playground")).Playground.start();
  Object.assign(window, { playground }); // for the console, the tests and the benchmark
  await playground.run();
}

main().catch((error: unknown) => {
  console.error(error);
  const textContent = error instanceof Error ? error.message : String(error);
  Object.assign(document.getElementById("banner")!, { className: "go2-banner stopped", textContent });
});
