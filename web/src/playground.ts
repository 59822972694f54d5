/** Joins the controls, the robot and the view in one loop. */
import { Drive } from "../../go2_deploy/viewer/static/drive.js";
import { fetchData, type SceneData } from "./data";
import { Robot, STEP_S } from "./robot";
import { Runtime } from "./runtime";
import { View } from "./view";

/** A slow display or a hidden tab gives time up, and causes no burst. */
const MOST_OWED_S = 0.1;
const TURN_PER_SPEED = 2;

const input = (id: string) => document.getElementById(id) as HTMLInputElement;
const select = (id: string) => document.getElementById(id) as HTMLSelectElement;

function describe(robot: Robot): [level: string, text: string] {
  if (!robot.powered) return ["stopped", "policy off"];
  if (robot.mode === "emergency") return ["stopped", "it is down. If it stays down, press Restart"];
  if (robot.failedJoints.length) return ["warning", `limping, with no torque from ${robot.failedJoints.join(", ")}`];
  if (robot.mode === "walking" && robot.degraded) return ["warning", "walking blind, until the map is good"];
  return ["ok", robot.mode.replace("_", " ")];
}

export class Playground {
  robot!: Robot;
  readonly view: View;
  /** A script that steps the robot itself pauses the loop. */
  paused = false;
  private readonly drive = new Drive();
  private readonly scenes = new Map<string, SceneData>();
  private restarting = false;
  private owedS = 0;
  private realTimeFactor = 1;

  private constructor(readonly runtime: Runtime) {
    this.view = new View(document.getElementById("view") as HTMLCanvasElement, runtime.index);
    for (const [id, names] of Object.entries({
      scene: runtime.index.scenes,
      policy: Object.keys(runtime.index.policies),
      body: ["whole", ...runtime.index.losses],
    })) {
      select(id).append(...names.map((name) => new Option(name.replace("_", " "), name)));
      select(id).onchange = () => (this.restarting = true);
    }
    input("restart").onclick = () => (this.restarting = true);
    input("shove").onclick = () =>
      this.robot.shove(input("strength").valueAsNumber, Math.random() < 0.5 ? Math.PI / 2 : -Math.PI / 2);
    input("knock").onclick = () => this.robot.knockOver();
    input("kill").onclick = () => this.robot.killMotor(Math.floor(Math.random() * runtime.index.joints.length));
    input("powered").onchange = () => {
      this.robot.powered = input("powered").checked;
      if (this.robot.powered) this.robot.request("reset");
    };
    document.body.append(this.drive.element);
  }

  static async start(): Promise<Playground> {
    const playground = new Playground(await Runtime.load());
    await playground.restart(select("scene").value, select("policy").value);
    input("controls").hidden = false;
    return playground;
  }

  async restart(sceneName: string, policy: string, body = "whole"): Promise<Robot> {
    const scene: SceneData = this.scenes.get(sceneName) ?? (await (await fetchData(`${sceneName}.json`)).json());
    this.scenes.set(sceneName, scene);
    this.robot?.delete();
    this.robot = new Robot(this.runtime, scene, policy, scene.losses[body]);
    this.view.setTerrain(scene.meshes);
    input("powered").checked = true;
    return this.robot;
  }

  private async frame(elapsedS: number): Promise<void> {
    // Only here, so that a robot is never deleted in the middle of a step.
    if (this.restarting) {
      this.restarting = false;
      await this.restart(select("scene").value, select("policy").value, select("body").value);
    }
    const [robot, speed, [forward, left, turn]] = [
      this.robot,
      input("speed").valueAsNumber,
      this.drive.shares() ?? [0, 0, 0],
    ];
    robot.command = [forward * speed, left * speed, turn * speed * TURN_PER_SPEED];
    this.owedS = Math.min(this.owedS + elapsedS, MOST_OWED_S);
    const steppedS = Math.floor(this.owedS / STEP_S) * STEP_S;
    this.owedS -= steppedS;
    await robot.advance(steppedS);
    this.realTimeFactor += (steppedS - this.realTimeFactor * elapsedS) / Math.max(elapsedS, 1);
    this.view.draw(robot, input("mapped").checked, elapsedS);

    const [level, text] = describe(robot);
    Object.assign(input("banner"), { className: `go2-banner ${level}`, textContent: text });
    input("readout").textContent =
      `${robot.speed.toFixed(1)} m/s   ${robot.distanceM.toFixed(1)} m   ${this.realTimeFactor.toFixed(2)} x real time`;
    for (const id of ["speed", "strength"])
      input(id).nextElementSibling!.textContent = `${input(id).valueAsNumber.toFixed(1)} m/s`;
  }

  async run(): Promise<never> {
    for (let lastMs = await new Promise(requestAnimationFrame); ;) {
      const nowMs = await new Promise(requestAnimationFrame);
      if (!this.paused) await this.frame((nowMs - lastMs) / 1000);
      lastMs = nowMs;
    }
  }
}
