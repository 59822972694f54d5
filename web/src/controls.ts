/** The panel: it offers only what the chosen controller and its robot can do. */
import { byId, showSliders, write } from "../../go2_deploy/viewer/static/page.js";
import type { Index, Interval } from "./data";
import type { Robot } from "./robot";

const SLOWEST = 0.2;

export const select = (id: string) => document.getElementById(id) as HTMLSelectElement;

function offer(id: string, offered: boolean): void {
  (byId(id).closest("label") ?? byId(id)).hidden = !offered;
}

function list(id: string, names: string[], label = (name: string) => name.replace("_", " ")): void {
  const chosen = select(id).value;
  select(id).replaceChildren(...names.map((name) => new Option(label(name), name, false, name === chosen)));
  offer(id, names.length > 1);
}

function slide(id: string, { low, high }: Interval, value: number): void {
  Object.assign(byId(id), { min: low, max: high, value });
  offer(id, high > low);
}

export function listPolicies({ policies }: Index): void {
  list("policy", Object.keys(policies), (name) => `${name}: ${policies[name].summary}`);
}

export function fitControls(index: Index): void {
  const policy = index.policies[select("policy").value];
  const robot = index.robots[policy.robot];
  write("policy-about", policy.about);
  list("scene", robot.scenes);
  list("body", ["whole", ...robot.losses]);
  slide("speed", { low: SLOWEST, high: policy.spec.commands.vx.high }, policy.speed);
  slide("strength", { low: 0.1, high: 2 * robot.shove }, robot.shove);
  slide("height", policy.spec.postures.height_m, 0);
  slide("pitch", policy.spec.postures.pitch_rad, 0);
  offer("mapped", policy.mapped);
  for (const id of ["knock", "kill", "powered"]) offer(id, !robot.must_balance);
  showSliders();
}

/** Damage hands the robot to a policy that can do less, and a robot that stays down can do nothing. */
export function followRobot(robot: Robot, staysDown: boolean): void {
  const { commands, postures } = robot.driver.spec;
  const ranges = {
    speed: { low: SLOWEST, high: commands.vx.high },
    height: postures.height_m,
    pitch: postures.pitch_rad,
  };
  for (const [id, { low, high }] of Object.entries(ranges)) offer(id, high > low && !staysDown);
  const damaged = robot.damaged || robot.failedJoints.length > 0;
  if (damaged && Number(byId("speed").max) > commands.vx.high) {
    byId("speed").max = String(commands.vx.high);
    showSliders();
  }
  for (const id of ["knock", "kill"]) offer(id, !robot.kind.must_balance && !staysDown);
}
