import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { changeScenes, openBrowser, pause, walk } from "./browser.js";
import { layoutFaults } from "./layout.js";

const browser = await openBrowser();
const { page, problems } = await browser.visit();
after(browser.close);

const until = (condition) => page.waitForFunction(condition);

const says = (selector, hasText) => page.locator(selector, { hasText }).waitFor();

/** Runs in the page. A wait of 10 s or more then ends when the test says so. */
function holdLongTimers() {
  const { setTimeout: start, clearTimeout: clear } = window;
  const held = new Map();
  window.setTimeout = (work, delayMs, ...rest) => {
    if (!(delayMs >= 10_000)) return start(work, delayMs, ...rest);
    const id = start(() => {}, 0);
    held.set(id, work);
    return id;
  };
  window.clearTimeout = (id) => held.delete(id) || clear(id);
  window.timePasses = () => held.forEach((work) => work());
}

/** Runs in the page. No answer comes for WebAssembly. */
function stallPrograms() {
  const { fetch } = window;
  window.fetch = (url, options) =>
    url.endsWith(".wasm") ? new Promise((_, reject) => (options.signal.onabort = reject)) : fetch(url, options);
}

const visible = (...ids) =>
  page.evaluate((ids) => ids.filter((id) => document.getElementById(id).checkVisibility()), ids);

/** Restarts, runs `script` on the robot in simulated time, and returns what the banner then shows. */
function bannerAfter(scene, policy, script) {
  return page.evaluate(
    async ([scene, policy, script]) => {
      const robot = await window.playground.restart(scene, policy);
      await robot.advance(3);
      await eval(script)(robot);
      window.playground.show(1);
      return ["banner", "next"].map((id) => document.getElementById(id).textContent);
    },
    [scene, policy, String(script)],
  );
}

test("it says what it is, and a key drives it even from a slider", async () => {
  await until(() => window.playground?.robot.mode === "walking");
  for (const [selector, text] of Object.entries({
    h1: "playground",
    "#policy-about": "lidar",
    "#drive": "Drag",
    "#legend": "height",
  }))
    await says(selector, text);
  assert.match(await page.getAttribute("#bar a", "href"), /^data\/README|^https:/);
  await page.focus("#speed");
  await page.keyboard.down("ArrowUp");
  await until(() => window.playground.robot.pose(1)[0] > 0.3);
  await page.keyboard.up("ArrowUp");
  assert.equal(await page.inputValue("#speed"), "0.6");
  await until(() => window.playground.robot.speed < 0.02);
});

test("with the controller off it goes slack, and one click switches it on", async () => {
  await page.uncheck("#powered");
  await until(() => window.playground.robot.pose(1)[2] < 0.15);
  assert.equal(await page.textContent("#banner"), "Controller off");
  await page.click("#next");
  await says("#banner", "standing up");
});

test("a failed download is told beside the state, and the robot walks on", async () => {
  await page.route("**/go2-kerb.json", (route) => route.fulfill({ body: "cut off" }), { times: 1 });
  await page.selectOption("#scene", "kerb");
  await says("#notice", "“kerb” could not");
  assert.equal(await page.inputValue("#scene"), "demo");
  await says("#banner", "Ready to walk");
  await page.evaluate(() => void (window.before = window.playground.robot));
  await page.click("#restart");
  await until(() => window.playground.robot !== window.before);
  await page.selectOption("#scene", "kerb");
  await until(() => window.playground.running[0] === "kerb");
  assert.equal(await page.textContent("#notice"), "");
});

test("a stalled download shows, and is given up", async () => {
  await page.route("**/go2-ramp.json", () => {}, { times: 1 });
  await page.evaluate(holdLongTimers);
  await page.selectOption("#scene", "ramp");
  await says("#notice", "Downloading the terrain “ramp”");
  await page.evaluate(() => window.timePasses());
  await says("#notice", "“ramp” could not");
});

test("each slider has a name", async () => {
  for (const name of ["Speed", "Height", "Pitch", "Shove"])
    assert.equal(await page.getByRole("slider", { name }).count(), 1, name);
});

test("each controller is offered only what it can do", async () => {
  const offered = {};
  for (const policy of ["g1-mpc", "mpc", "blind"]) {
    await page.selectOption("#policy", policy);
    await page.waitForFunction((policy) => window.playground.robot.policy === policy, policy);
    offered[policy] = await page.evaluate(() =>
      ["scene", "height", "mapped", "legend", "knock", "body"]
        .filter((id) => document.getElementById(id).checkVisibility())
        .join(" "),
    );
  }
  assert.deepEqual(offered, {
    "g1-mpc": "height",
    mpc: "scene height mapped legend knock body",
    blind: "scene height knock body",
  });
  await pause(page);
});

test("the camera stays over the floor, and a restart brings it back", async () => {
  const offset = () =>
    page.evaluate(() => {
      const { view, robot } = window.playground;
      view.draw(robot, false, 1);
      return view.camera.position.toArray().map((at, axis) => Math.round(10 * (at - robot.pose(1)[axis])));
    });
  const usual = await offset();
  const { x, y, height } = await page.locator("#stage").boundingBox();
  await page.mouse.move(x + 50, y + height - 5);
  await page.mouse.down();
  await page.mouse.move(x + 90, y + height * 0.6);
  await page.mouse.up();
  const moved = await offset();
  assert.ok(moved[2] >= 0 && moved[2] < usual[2], String(moved));
  await page.evaluate(() => window.playground.restart("flat", "blind").then(() => {}));
  assert.deepEqual(await offset(), usual);
});

test("every course ends on its floor, and the grid lies there", async () => {
  const faults = await page.evaluate(async () => {
    const [{ playground }, faults] = [window, []];
    for (const scene of playground.runtime.index.robots.go2.scenes) {
      await playground.restart(scene, "blind");
      const { terrain, grid } = playground.view;
      const corners = terrain.flatMap(({ geometry }) => {
        const { position } = geometry.attributes;
        return Array.from({ length: position.count }, (_, i) => ({ x: position.getX(i), z: position.getZ(i) }));
      });
      const top = (all, endX = all.reduce((most, { x }) => Math.max(most, x), -Infinity)) =>
        Math.max(...all.filter(({ x }) => x > endX - 0.01).map(({ z }) => z));
      const [floorZ, endZ] = [top(corners), top(corners.filter(({ x }) => x < 90))];
      if (Math.abs(grid.position.z - floorZ) > 0.01) faults.push(`${scene}: grid`);
      if (endZ - floorZ > 0.2) faults.push(`${scene}: drop`);
    }
    return faults;
  });
  assert.deepEqual(faults, []);
});

test("switched off and on on the stairs, it walks on or says how to restart", async () => {
  const shown = await bannerAfter("stairs_up", "student", async (robot) => {
    robot.command = [0.5, 0, 0];
    await robot.advance(5);
    robot.command = [0, 0, 0];
    for (const [on, durationS] of [
      [false, 2],
      [true, 12],
    ]) {
      robot.switch(on);
      await robot.advance(durationS);
    }
  });
  assert.ok(["Ready to walk,", "It cannot get up here,Restart"].includes(String(shown)), String(shown));
});

test("the MPC trots, the G1 walks, and a fallen G1 offers a restart", async () => {
  const [trot, humanoid] = [await walk(page, "ramp", "mpc", 0.5, 8), await walk(page, "flat", "g1-mpc", 0.3, 10)];
  assert.ok(trot.x > 3.6 && trot.mode === "walking" && humanoid.x > 2.6 && humanoid.mode === "walking");
  const shown = await bannerAfter("flat", "g1-mpc", (robot) => (robot.shove(3, 1), robot.advance(2)));
  assert.deepEqual(shown, ["It has fallen", "Restart"]);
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

test("after a fourth fall in a row it waits, says so, and gets up when told", async () => {
  const told = await bannerAfter("flat", "blind", async (robot) => {
    for (let fall = 0; fall < 4; ++fall) {
      robot.knockOver();
      await robot.advance(3);
      for (let step = 0; step < 40 && fall < 3 && robot.mode !== "walking"; ++step) await robot.advance(0.2);
      await robot.advance(0.5);
    }
  });
  assert.deepEqual(told, ["It waits to be told to get up", "Get up"]);
  await page.click("#next");
  assert.equal(
    await page.evaluate(() => window.playground.robot.advance(8).then(() => window.playground.robot.mode)),
    "walking",
  );
});

test("a killed motor shows at once, and two bad legs are given as the reason for staying down", async () => {
  const [banner] = await bannerAfter("flat", "blind", () => document.getElementById("kill").click());
  assert.match(banner, /^No power in: [FR][RL] (hip|thigh|calf)$/);
  const live = await page.evaluate(() => {
    for (let click = 0; click < 11; ++click) document.getElementById("kill").click();
    return window.playground.robot.liveMotors;
  });
  assert.deepEqual(live, []);
  const [reason] = await bannerAfter("flat", "blind", async (robot) => {
    robot.command = [0.4, 0, 0];
    for (const joint of [2, 11]) robot.killMotor(joint);
    await robot.advance(4);
  });
  assert.equal(reason, "Stopped, with no torque from: FR calf, RL calf");
  assert.deepEqual(await visible("speed", "height", "pitch", "knock", "kill"), []);
});

test("learned policies crouch and lean, and on three legs those sliders go", async () => {
  for (const policy of ["student", "blind"]) {
    await page.selectOption("#policy", policy);
    await page.waitForFunction(() => window.playground.due);
    await page.evaluate(() => window.playground.frame(0));
    await bannerAfter("flat", policy, () => {});
    const stance = () =>
      page.evaluate(async () => {
        await window.playground.frame(0); // it reads the sliders
        await window.playground.robot.advance(2);
        const [, , heightM, w, x, y, z] = window.playground.robot.pose(1);
        return { heightM, pitchRad: Math.asin(2 * (w * y - x * z)) };
      });
    const usual = await stance();
    await page.fill("#height", "-0.06");
    await page.fill("#pitch", "0.2");
    const asked = await stance();
    const [loweredM, leanedRad] = [usual.heightM - asked.heightM, asked.pitchRad];
    assert.ok(
      Math.abs(loweredM - 0.06) < 0.025 && Math.abs(leanedRad - 0.2) < 0.06,
      `${policy}: ${loweredM}, ${leanedRad}`,
    );
  }
  await page.evaluate(async () => {
    await (await window.playground.restart("flat", "blind", "FL no_leg")).advance(3);
    window.playground.show(1);
  });
  assert.deepEqual(await visible("speed", "height", "pitch", "kill"), ["speed", "kill"]);
});

test("changing the scene leaks nothing", async () => {
  const [before, later] = await changeScenes(page, 2, 9);
  assert.deepEqual({ ...later, scriptMb: 0 }, { ...before, scriptMb: 0 });
});

test("the console showed no error, and nothing came from elsewhere", () => assert.deepEqual(problems, []));

test("on a phone nothing overlaps, and a second finger works beside the stick", async () => {
  const { page } = await browser.visit({ viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true });
  await pause(page);
  await page.evaluate(async () => {
    await window.playground.robot.advance(3);
    window.playground.show(1);
    window.playground.robot.shove = () => (window.shoves = (window.shoves ?? 0) + 1);
  });
  assert.deepEqual(await page.evaluate(layoutFaults), []);
  assert.ok(await page.locator("#drive p").isVisible());
  await page.locator("#shove").scrollIntoViewIfNeeded();
  const [stick, shove] = await Promise.all(["#stick", "#shove"].map((id) => page.locator(id).boundingBox()));
  const finger = (id, box, up = 0) => ({ id, x: box.x + box.width / 2, y: box.y + box.height / 2 - up });
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  const forward = () => page.evaluate(() => Math.abs(window.playground.drive.shares()[0]));
  await touch("touchStart", finger(0, stick, 6));
  assert.equal(await forward(), 0);
  await touch("touchMove", finger(0, stick, 50));
  await touch("touchStart", finger(0, stick, 50), finger(1, shove));
  await touch("touchEnd", finger(1, shove));
  await page.waitForFunction(() => window.shoves);
  assert.deepEqual([await forward(), await page.evaluate(() => window.shoves)], [1, 1]);
  await touch("touchEnd");

  const swipe = async (right, down) => {
    await page.locator("#speed").evaluate((slider) => slider.scrollIntoView({ block: "center" }));
    const box = await page.locator("#speed").boundingBox();
    const at = (share) => ({ x: box.x + 0.9 * box.width + share * right, y: box.y + box.height / 2 + share * down });
    await touch("touchStart", at(0));
    for (const share of [0.3, 0.6, 1]) await touch("touchMove", at(share));
    await touch("touchEnd");
    return Number(await page.inputValue("#speed"));
  };
  assert.ok((await swipe(-40, 0)) > 1);
  await page.fill("#speed", "0.3");
  assert.equal(await swipe(-4, -70), 0.3);
  await page.locator("#more").waitFor();
  await page.locator("#panel").evaluate((panel) => panel.scrollTo(0, panel.scrollHeight));
  await page.locator("#more").waitFor({ state: "hidden" });

  await page.setViewportSize({ width: 568, height: 320 });
  assert.deepEqual(await page.evaluate(layoutFaults), []);
  await page.close();
});

test("a failed first load says so in plain words, and offers a reload", async () => {
  const { page } = await browser.visit(
    {},
    () =>
      (WebAssembly.instantiate = WebAssembly.instantiateStreaming =
        () => Promise.reject(new WebAssembly.CompileError("magic word"))),
  );
  await page.getByRole("button", { name: "Reload" }).waitFor();
  assert.equal(await page.textContent("#banner"), "The page could not be loaded in full.");
  await page.close();
});

test("a first load that stalls shows how far it came, and ends with a reload", async () => {
  const { page } = await browser.visit({}, `(${holdLongTimers})(); (${stallPrograms})()`);
  await page.locator("#banner", { hasText: /Loading, \d+\.[1-9] MB|[1-9]\.0 MB/ }).waitFor();
  await page.evaluate(() => window.timePasses());
  await page.locator("#banner", { hasText: "could not be loaded" }).waitFor();
  assert.equal(await page.textContent("#next"), "Reload");
  await page.close();
});

for (const [feature, remove] of [
  ["WebAssembly", () => delete window.WebAssembly],
  ["WebGL", () => (HTMLCanvasElement.prototype.getContext = () => null)],
]) {
  test(`a browser without ${feature} is told so`, async () => {
    await (await browser.visit({}, remove)).page.getByText(`needs ${feature}`).waitFor();
  });
}
