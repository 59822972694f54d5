// The built playground in a headless Chromium. CHROMIUM names the browser, if it is not on the PATH.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { preview } from "vite";

export async function openBrowser() {
  const server = await preview({ preview: { host: "127.0.0.1", port: 0 }, logLevel: "silent" });
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
  const browser = await chromium.launch({
    executablePath,
    args: ["--enable-unsafe-swiftshader", "--js-flags=--expose-gc"],
  });
  const url = server.resolvedUrls.local[0];
  return {
    /** `problems` gathers errors, and requests to anywhere else. */
    async visit(options = {}, before = () => {}) {
      // Drawing in software is most of the cost, and the layout does not depend on the scale.
      const page = await browser.newPage({ viewport: { width: 480, height: 640 }, deviceScaleFactor: 0.4, ...options });
      const problems = [];
      page.setDefaultTimeout(180_000);
      page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
      page.on("pageerror", (error) => problems.push(error.message));
      page.on("request", (request) => request.url().includes(url.slice(0, -1)) || problems.push(request.url()));
      await page.addInitScript(before);
      await page.goto(url);
      return { page, problems };
    },
    close: () => Promise.all([browser.close(), server.close()]),
  };
}

export async function pause(page) {
  await page.waitForFunction(() => window.playground);
  await page.evaluate(async () => {
    window.playground.paused = true;
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  });
}

/** On simulated time, keeping to the x axis. Returns where it ended, and how fast it ran. */
export function walk(page, scene, policy, speed, durationS) {
  return page.evaluate(
    async ([scene, policy, speed, durationS]) => {
      const robot = await window.playground.restart(scene, policy);
      await robot.advance(3);
      const [startedMs, startX] = [performance.now(), robot.pose(1)[0]];
      for (let timeS = 0; timeS < durationS - 1e-6; timeS += 0.05) {
        robot.command = [speed, -robot.pose(1)[1], -2 * robot.yawRad];
        await robot.advance(0.05);
      }
      const [x, , z] = robot.pose(1);
      return {
        x: x - startX,
        z,
        mode: robot.mode,
        degraded: robot.degraded,
        timesRealTime: (durationS * 1000) / (performance.now() - startedMs),
      };
    },
    [scene, policy, speed, durationS],
  );
}

/** What is held after each round of scene changes, in the JavaScript heap, the WebAssembly heaps, and the renderer. */
export function changeScenes(page, rounds, changes) {
  return page.evaluate(
    async ([rounds, changes]) => {
      const { playground } = window;
      const { scenes } = playground.runtime.index.robots.go2;
      const held = [];
      for (let round = 0; round < rounds; ++round) {
        for (let change = 0; change < changes; ++change) {
          const robot = await playground.restart(scenes[change % scenes.length], "student");
          await robot.advance(0.1);
          playground.view.draw(robot, true, 1);
        }
        // Dead buffers are swept a while after a collection, and count until then.
        for (let pass = 0; pass < 2; ++pass) {
          window.gc();
          await new Promise((resolve) => setTimeout(resolve, 500));
        }
        held.push({
          scriptMb: performance.memory.usedJSHeapSize / 1e6,
          mujocoMb: playground.robot.data.qpos.buffer.byteLength / 1e6,
          coreMb: playground.runtime.core.HEAP8.length / 1e6,
          geometries: playground.view.geometries,
        });
      }
      return held;
    },
    [rounds, changes],
  );
}
