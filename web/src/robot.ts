/** A simulated robot under the real controller: motors, sensors and lidar rays around MuJoCo. */
import type { MjData, MjModel } from "@mujoco/mujoco";
import type { Controller } from "go2-core";
import type { Loss, Named, PolicyData, RobotData, SceneData } from "./data";
import type { Runtime } from "./runtime";

export const STEP_S = 0.002;
const STEPS_PER_TICK = 10;
/** Lying this long after it was asked to stand, it is too tilted for that. */
const TILTED_S = 0.3;
/** A lost part is in group 2. */
const SOLID_GROUPS = [1, 1, 0, 1, 1, 1];

export class Robot {
  /** Forward, left and turning. */
  command = [0, 0, 0];
  /** Height and pitch. */
  posture = [0, 0];
  powered = true;
  readonly kind: RobotData;
  private entered = { mode: "", timeS: 0 };
  distanceM = 0;
  private readonly killed: number[] = [];
  private steps = 0;
  private held = true;
  private readonly model: MjModel;
  private readonly data: MjData;
  private readonly controller: Controller;
  private readonly joints: { position: number; dof: number }[];
  private readonly accelerometer: number;

  constructor(
    private readonly runtime: Runtime,
    readonly scene: SceneData,
    readonly policy: string,
    private readonly loss: Loss = { joints: [], changes: {} },
    seed = 0,
  ) {
    const { mujoco, index } = runtime;
    this.kind = index.robots[index.policies[policy].robot];
    const model = (this.model = mujoco.MjModel.from_xml_string(scene.xml));
    this.data = new mujoco.MjData(model);
    this.data.qpos.set(scene.start);
    mujoco.mj_forward(model, this.data);
    this.joints = scene.parts.joints.map((id) => ({
      position: model.jnt_qposadr[id],
      dof: model.jnt_dofadr[id],
    }));
    this.accelerometer = model.sensor_adr[scene.parts.accelerometer];
    this.controller = runtime.controller(policy, seed, loss.joints);
    this.loseParts();
  }

  private loseParts(): void {
    const [{ model, loss }, playRad] = [this, this.runtime.index.lock_play_rad];
    for (const [field, changes] of Object.entries(loss.changes))
      for (const [at, value] of changes) model[field as "body_mass"][at] = value;
    for (const joint of loss.joints) {
      this.controller.cutPower(joint);
      const angleRad = this.data.qpos[this.joints[joint].position];
      model.jnt_range.set([angleRad - playRad, angleRad + playRad], 2 * this.scene.parts.joints[joint]);
    }
  }

  /** The links of the joints follow the base, in the same order. */
  hasLink(link: number): boolean {
    return !this.loss.joints.includes(link - 2);
  }

  get damaged(): boolean {
    return this.loss.joints.length > 0;
  }

  switch(on: boolean): void {
    this.powered = on;
    if (on) this.request("reset");
  }

  /** Nobody tells the controller. */
  killMotor(joint: number): void {
    this.controller.cutPower(joint);
    this.killed.push(joint);
  }

  get liveMotors(): number[] {
    return [...this.kind.joints.keys()].filter((joint) => ![...this.killed, ...this.loss.joints].includes(joint));
  }

  /** Whether or not the controller has noticed. */
  get killedJoints(): string[] {
    return this.killed.map((joint) => this.kind.joints[joint]);
  }

  hasDeadMotor(link: number): boolean {
    return this.killed.includes(link - 2);
  }

  /** The motors that the controller has found dead. */
  get failedJoints(): string[] {
    return this.kind.joints.filter((_, joint) => this.controller.failedJoints() & (1 << joint));
  }

  /** A shove with a spin, which no policy can catch. */
  knockOver(): void {
    this.data.qvel[2] += 1.5;
    this.data.qvel[3] += 14;
  }

  /** None of these is garbage-collected. */
  delete(): void {
    for (const owned of [this.controller, this.data, this.model]) owned.delete();
  }

  get timeS(): number {
    return this.steps * STEP_S;
  }
  get mode(): string {
    return this.runtime.index.modes[this.controller.mode()];
  }
  get inModeS(): number {
    return this.mode === this.entered.mode ? this.timeS - this.entered.timeS : 0;
  }
  /** Why it will not go the way that it is asked to. Empty if it will. */
  get stoppedShort(): string {
    return this.runtime.index.stops[this.controller.limit()];
  }

  get trip(): Named {
    return this.runtime.index.trips[this.controller.trip()];
  }

  /** What the controller would answer now. */
  verdict(request: string): Named {
    const { verdicts, requests } = this.runtime.index;
    return verdicts[this.controller.verdict(requests.indexOf(request))];
  }

  /** The chosen policy, or one that has taken over from it. */
  get driver(): PolicyData {
    const { policies } = this.runtime.index;
    return policies[policies[this.policy].members[this.controller.driver()] ?? this.policy];
  }

  get rescued(): boolean {
    return this.controller.rescued();
  }

  get degraded(): boolean {
    return this.controller.degraded();
  }
  get speed(): number {
    return Math.hypot(this.data.qvel[0], this.data.qvel[1]);
  }
  get yawRad(): number {
    const [, , , w, x, y, z] = this.data.qpos;
    return Math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z));
  }

  /** A link's position and then its quaternion, w first. The base is link 1. */
  pose(link: number): number[] {
    const body = this.scene.parts.base_body + link - 1;
    return [...this.data.xpos.subarray(3 * body, 3 * body + 3), ...this.data.xquat.subarray(4 * body, 4 * body + 4)];
  }

  /** Heights from the base, and then whether each cell is unknown. Null for a policy with no map. */
  window(): Float32Array | null {
    const { index } = this.runtime;
    return index.policies[this.policy].mapped ? this.controller.window(index.window).slice() : null;
  }

  shove(speed: number, bearingRad: number): void {
    this.data.qvel[0] += speed * Math.cos(this.yawRad + bearingRad);
    this.data.qvel[1] += speed * Math.sin(this.yawRad + bearingRad);
  }

  private sense(): void {
    // Fetched afresh, since a view goes empty when its heap grows.
    const { qpos, qvel, qfrc_applied, sensordata } = this.data;
    const [sensors, count] = [this.controller.sensors(), this.joints.length];
    this.joints.forEach(({ position, dof }, j) => {
      sensors[j] = qpos[position];
      sensors[count + j] = qvel[dof];
      sensors[2 * count + j] = qfrc_applied[dof];
    });
    sensors.set(qpos.subarray(3, 7), 3 * count);
    sensors.set(qvel.subarray(3, 6), 3 * count + 4);
    sensors.set(sensordata.subarray(this.accelerometer, this.accelerometer + 3), 3 * count + 7);
  }

  private actuate(): void {
    const [{ qfrc_applied }, torquesNm] = [this.data, this.controller.torques()];
    this.joints.forEach(({ dof }, j) => (qfrc_applied[dof] = this.powered ? torquesNm[j] : 0));
  }

  private scan(): void {
    const [x, y, z, w, i, j, k] = this.data.qpos;
    this.controller.sweep({ position: { x, y, z }, orientation: { w, x: i, y: j, z: k } }, (origin, directions) => {
      const [{ mujoco }, count] = [this.runtime, directions.length / 3];
      // A plain array would be left unfilled, and a buffer must have just this size.
      const [hits, ranges] = [new mujoco.IntBuffer(count), new mujoco.DoubleBuffer(count)];
      mujoco.mj_multiRay(
        this.model,
        this.data,
        Array.from(origin),
        Array.from(directions),
        SOLID_GROUPS,
        true,
        this.scene.parts.base_body,
        hits,
        ranges,
        null,
        count,
        1e10,
      );
      const found = ranges.GetView().slice();
      hits.delete();
      ranges.delete();
      return found;
    });
  }

  /** Asks for what `go2 up` would. An emergency stop ends only by switching the policy off and on. */
  private operate(): void {
    if (this.mode !== this.entered.mode) this.entered = { mode: this.mode, timeS: this.timeS };
    const rise = this.inModeS > TILTED_S && this.timeS > 1 ? "get_up" : "stand";
    const wanted = this.powered ? { passive: rise, standing: "walk" }[this.mode] : "emergency_stop";
    if (wanted) this.request(wanted);
    const [vx, vy, wz] = this.command;
    this.controller.command(vx, vy, wz);
    this.controller.posture(this.posture[0], this.posture[1]);
  }

  request(name: string): void {
    this.controller.request(this.runtime.index.requests.indexOf(name));
  }

  async advance(durationS: number): Promise<void> {
    for (let left = Math.round(durationS / STEP_S); left > 0; --left, ++this.steps) {
      const ticking = this.steps % STEPS_PER_TICK === 0;
      if (ticking) this.operate();
      this.sense();
      if (this.controller.step(this.timeS)) await this.runtime.answer(this.controller, this.policy);
      if (ticking && this.runtime.index.policies[this.policy].mapped) this.scan();
      this.actuate();
      // A humanoid is held until its controller takes over.
      this.held &&= this.kind.must_balance && !this.controller.driving();
      if (!this.held) this.runtime.mujoco.mj_step(this.model, this.data);
      if (ticking) this.distanceM += this.speed > 0.05 ? this.speed * STEPS_PER_TICK * STEP_S : 0;
    }
  }
}
