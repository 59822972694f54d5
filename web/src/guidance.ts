/** What the banner says of a robot, and what it offers. */
import type { State } from "../../go2_deploy/viewer/static/page.js";
import type { Robot } from "./robot";

export type Guidance = State & { action?: "restart" | "switch_on" };

/** A robot that can stand up or roll over has begun by then. */
const GIVEN_UP_S = 1.5;
const DRIVE = "Drag the stick, or hold W, to walk.";

export function guidance(robot: Robot): Guidance {
  const restart = { level: "stopped", button: "Restart", action: "restart" } as const;
  const down = robot.mode === "emergency" || robot.mode === "passive";
  if (robot.kind.must_balance && (robot.mode === "emergency" || !robot.powered))
    return { ...restart, banner: robot.powered ? "It has fallen" : "Controller off", hint: "The G1 cannot get up." };
  if (!robot.powered)
    return {
      level: "stopped",
      banner: "Controller off",
      hint: "The motors are limp.",
      button: "Switch on",
      action: "switch_on",
    };
  if (down && robot.inModeS > GIVEN_UP_S)
    return {
      ...restart,
      banner: "It cannot get up here",
      hint: "It needs level ground with room to roll, and its motors.",
    };
  if (robot.mode === "emergency")
    return { ...restart, banner: "It has fallen", hint: "It gets up by itself if it can." };
  if (robot.mode !== "walking")
    return {
      level: "ok",
      banner: down ? "Lying down" : robot.mode.replace("_", " "),
      hint: "In a moment you can drive it.",
    };
  if (robot.rescued) return { ...restart, banner: "Rescued", hint: "Its policy ran away, so blind stopped it." };
  if (robot.stoppedShort) return { level: "warning", banner: robot.stoppedShort, hint: "Turn, or back away." };
  const failed = robot.failedJoints.map((name) => name.replace("_joint", "").replace("_", " ")).join(", ");
  if (failed)
    return {
      ...restart,
      level: "warning",
      banner: `Limping, with a dead motor: ${failed}`,
      hint: "Drive on, or restart to mend it.",
    };
  if (robot.damaged) return { level: "warning", banner: "On three legs, so limp drives it", hint: DRIVE };
  if (robot.degraded) return { level: "warning", banner: "Walking blind, until the map is good", hint: DRIVE };
  return { level: "ok", banner: robot.command.some(Boolean) ? "Walking" : "Ready to walk", hint: DRIVE };
}
