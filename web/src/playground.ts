/** Joins the controls, the robot and the view in one loop. */
import { Drive } from "../../go2_deploy/viewer/static/drive.js";
import { byId, showLegend, showSliders, showState, write } from "../../go2_deploy/viewer/static/page.js";
import { fitControls, followRobot, listPolicies, select } from "./controls";
import type { SceneData } from "./data";
import { downloadJson } from "./download";
import { guidance } from "./guidance";
import { Robot, STEP_S } from "./robot";
import { Runtime } from "./runtime";
import { View } from "./view";

/** A slow display or a hidden tab gives time up, and causes no burst. */
const MOST_OWED_S = 0.1;
const TURN_PER_SPEED = 2;

type Choice = [scene: string, policy: string, body: string];

const chosen = () => ["scene", "policy", "body"].map((id) => select(id).value) as Choice;

export class Playground {
  robot!: Robot;
  readonly view: View;
  /** A script that steps the robot itself pauses the loop. */
  paused = false;
  readonly drive = new Drive(byId("stick"));
  private readonly scenes = new Map<string, SceneData>();
  private running!: Choice;
  /** Its scene has arrived, and the next frame starts it. */
  private due: Choice | null = null;
  private notice = "";
  private owedS = 0;
  private realTimeFactor = 1;

  private constructor(readonly runtime: Runtime) {
    this.view = new View(document.getElementById("stage") as HTMLCanvasElement, runtime.index);
    listPolicies(runtime.index);
    fitControls(runtime.index);
    select("policy").onchange = () => {
      fitControls(runtime.index);
      void this.ask();
    };
    select("scene").onchange = select("body").onchange = byId("restart").onclick = () => this.ask();
    byId("controls").oninput = showSliders;
    byId("shove").onclick = () =>
      this.robot.shove(byId("strength").valueAsNumber, Math.random() < 0.5 ? Math.PI / 2 : -Math.PI / 2);
    byId("knock").onclick = () => this.robot.knockOver();
    byId("kill").onclick = () => {
      const live = this.robot.liveMotors;
      if (live.length) this.robot.killMotor(live[Math.floor(Math.random() * live.length)]);
    };
    byId("powered").onchange = () => this.robot.switch(byId("powered").checked);
  }

  static async start(): Promise<Playground> {
    const playground = new Playground(await Runtime.load());
    await playground.restart(...chosen());
    byId("controls").hidden = byId("restart").hidden = false;
    byId("next").onclick = () => playground.takeNextStep();
    return playground;
  }

  private takeNextStep(): void {
    const { action } = guidance(this.robot);
    if (action === "get_up") this.robot.request(action);
    else byId(action === "switch_on" ? "powered" : "restart").click();
  }

  private async scene(name: string, policy: string): Promise<SceneData> {
    const file = `${this.runtime.index.policies[policy].robot}-${name}.json`;
    if (!this.scenes.has(file)) this.scenes.set(file, await downloadJson<SceneData>(`data/${file}`));
    return this.scenes.get(file)!;
  }

  /** The robot walks on while a scene is downloaded, and also if that fails. */
  private async ask(): Promise<void> {
    const [scene, policy, body] = chosen();
    const overtaken = () => String(chosen()) !== String([scene, policy, body]);
    const terrain = `“${scene.replace("_", " ")}”`;
    this.notice = `Downloading the terrain ${terrain}…`;
    try {
      await this.scene(scene, policy);
      if (overtaken()) return;
      this.notice = "";
      this.due = [scene, policy, body];
    } catch {
      if (overtaken()) return;
      this.notice = `The terrain ${terrain} could not be downloaded. Check your connection, and choose again.`;
      select("policy").value = this.running[1];
      if (policy !== this.running[1]) fitControls(this.runtime.index);
      [select("scene").value, , select("body").value] = this.running;
    }
  }

  async restart(sceneName: string, policy: string, body = "whole"): Promise<Robot> {
    const scene = await this.scene(sceneName, policy);
    this.robot?.delete();
    this.robot = new Robot(this.runtime, scene, policy, scene.losses[body]);
    this.running = [sceneName, policy, body];
    this.view.start(this.robot);
    byId("speed").max = String(this.runtime.index.policies[policy].spec.commands.vx.high);
    byId("powered").checked = true;
    return this.robot;
  }

  private async frame(elapsedS: number): Promise<void> {
    // Only here, so that a robot is never deleted in the middle of a step.
    if (this.due) await this.restart(...this.due).finally(() => (this.due = null));
    const [robot, speed] = [this.robot, byId("speed").valueAsNumber];
    const [forward, left, turn] = this.drive.shares() ?? [0, 0, 0];
    robot.command = [forward * speed, left * speed, turn * speed * TURN_PER_SPEED];
    robot.posture = [byId("height").valueAsNumber, byId("pitch").valueAsNumber];
    this.owedS = Math.min(this.owedS + elapsedS, MOST_OWED_S);
    const steppedS = Math.floor(this.owedS / STEP_S) * STEP_S;
    this.owedS -= steppedS;
    await robot.advance(steppedS);
    this.realTimeFactor += (steppedS - this.realTimeFactor * elapsedS) / Math.max(elapsedS, 1);
    this.show(elapsedS);
  }

  show(elapsedS: number): void {
    const { robot } = this;
    const mapShown = byId("mapped").checked && this.runtime.index.policies[robot.policy].mapped;
    const state = guidance(robot);
    showState({ ...state, notice: this.notice });
    followRobot(robot, state.level === "stopped" && robot.mode !== "walking");
    showLegend(mapShown ? this.runtime.index.legend : null);
    byId("drive").classList.toggle("idle", robot.mode !== "walking");
    this.view.draw(robot, mapShown, elapsedS);
    const [speed, distance] = [robot.speed.toFixed(1), robot.distanceM.toFixed(1)];
    write("readout", `${speed} m/s, ${distance} m so far, ${this.realTimeFactor.toFixed(2)} × real time`);
  }

  async run(): Promise<never> {
    for (let lastMs = await new Promise(requestAnimationFrame); ;) {
      const nowMs = await new Promise(requestAnimationFrame);
      if (!this.paused) await this.frame((nowMs - lastMs) / 1000);
      lastMs = nowMs;
    }
  }
}
