import { changeScenes, openBrowser, pause, walk } from "./browser.js";

const browser = await openBrowser();
const { page } = await browser.visit();
await pause(page);
const { timesRealTime } = await walk(page, "demo", "student", 0.5, 24);
console.log(`Physics, lidar and policy: ${timesRealTime.toFixed(1)} times real time (target: at least 3)`);
console.log("Memory after 100 and after 200 scene changes:");
console.table(await changeScenes(page, 2, 100));
await browser.close();
process.exitCode = timesRealTime >= 3 ? 0 : 1;
