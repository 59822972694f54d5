/** The panel: it offers only what the chosen controller and its robot can do. */
import { byId, showSliders, write } from "../../go2_deploy/viewer/static/page.js";
import type { Index, Interval } from "./data";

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
  const [robot, none] = [index.robots[policy.robot], { low: 0, high: 0 }];
  write("policy-about", policy.about);
  list("scene", robot.scenes);
  list("body", ["whole", ...robot.losses]);
  slide("speed", { low: 0.2, high: policy.spec.commands.vx.high }, policy.speed);
  slide("strength", { low: 0.1, high: 2 * robot.shove }, robot.shove);
  slide("height", policy.spec.postures?.height_m ?? none, 0);
  slide("pitch", policy.spec.postures?.pitch_rad ?? none, 0);
  offer("mapped", policy.mapped);
  for (const id of ["knock", "kill", "powered"]) offer(id, !robot.must_balance);
  showSliders();
}
