import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { changeScenes, openBrowser, pause, walk } from "./browser.js";

const browser = await openBrowser();
const { page, problems } = await browser.visit();
after(browser.close);

const until = (condition) => page.waitForFunction(condition);

test("a key drives it, and with the policy off it goes limp", async () => {
  await until(() => window.playground?.robot.mode === "walking");
  await page.keyboard.down("w");
  await until(() => window.playground.robot.pose(1)[0] > 0.3);
  await page.keyboard.up("w");
  await until(() => window.playground.robot.speed < 0.02);
  await page.uncheck("#powered");
  await until(() => window.playground.robot.pose(1)[2] < 0.15);
  assert.equal(await page.textContent("#banner"), "policy off");
  await page.selectOption("#policy", "blind");
  await until(() => window.playground.robot.policy === "blind");
  await pause(page);
});

test("its actions are the native core's", async (t) => {
  const { steps, worst } = await page.evaluate(
    async (trace) => {
      const { runtime } = window.playground;
      const controller = runtime.controller("student", 0);
      controller.load(Uint8Array.from(atob(trace), (letter) => letter.charCodeAt(0)));
      let [steps, worstRad] = [0, 0];
      for (let differenceRad; (differenceRad = controller.replay()) >= 0; ++steps) {
        worstRad = Math.max(worstRad, differenceRad);
        await runtime.answer(controller, "student");
      }
      controller.delete();
      return { steps, worst: worstRad / runtime.index.policies.student.spec.joints[0].action_scale };
    },
    readFileSync("generated/trace.bin", "base64"),
  );
  t.diagnostic(`${worst} over ${steps} steps`);
  assert.ok(steps > 5000 && worst < 1e-5);
});

test("student climbs the stairs", async () => {
  const end = await walk(page, "stairs_up", "student", 0.5, 9);
  assert.ok(end.x > 3.8 && end.z > 1.4 && end.mode === "walking" && !end.degraded, JSON.stringify(end));
});

test("blind covers 57 m in 60 s", async (t) => {
  const end = await walk(page, "flat", "blind", 1, 60);
  t.diagnostic(`${end.x} m`);
  assert.ok(end.x >= 57);
});

test("it gets up by itself, limps on a dead motor, and walks on three legs", async () => {
  const seen = await page.evaluate(async () => {
    const [{ playground }, modes] = [window, new Set()];
    let robot = await playground.restart("flat", "student");
    await robot.advance(3);
    robot.knockOver();
    for (let step = 0; step < 80; ++step, await robot.advance(0.1)) modes.add(robot.mode);
    robot.command = [0.4, 0, 0];
    await robot.advance(1);
    robot.killMotor(1);
    await robot.advance(2);
    const limping = { mode: robot.mode, failed: robot.failedJoints };
    robot = await playground.restart("flat", "limp", "FL no_leg");
    robot.command = [0.5, 0, 0];
    await robot.advance(7);
    return { gotUp: modes.has("getting_up"), limping, threeLegs: robot.distanceM > 1.5 && robot.mode };
  });
  assert.deepEqual(seen, {
    gotUp: true,
    limping: { mode: "walking", failed: ["FR_thigh_joint"] },
    threeLegs: "walking",
  });
});

test("changing the scene leaks nothing", async () => {
  const [before, later] = await changeScenes(page, 2, 9);
  assert.deepEqual({ ...later, scriptMb: 0 }, { ...before, scriptMb: 0 });
});

test("the console showed no error, and nothing came from elsewhere", () => assert.deepEqual(problems, []));

for (const [feature, remove] of [
  ["WebAssembly", () => delete window.WebAssembly],
  ["WebGL", () => (HTMLCanvasElement.prototype.getContext = () => null)],
]) {
  test(`a browser without ${feature} is told so`, async () => {
    await (await browser.visit({}, remove)).page.getByText(`needs ${feature}`).waitFor();
  });
}
