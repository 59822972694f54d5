/** What the banner says of a robot, and what it offers. */
import type { State } from "../../go2_deploy/viewer/static/page.js";
import type { Robot } from "./robot";

export type Guidance = State & { action?: "restart" | "switch_on" | "get_up" };

/** A robot that can stand up or roll over has begun by then. */
const GIVEN_UP_S = 1.5;
const DRIVE = "Drag the stick, or hold W, to walk.";
const restart = { level: "stopped", button: "Restart", action: "restart" } as const;

const listed = (joints: string[]) => joints.map((name) => name.replace("_joint", "").replace("_", " ")).join(", ");
const sentence = (words: string) => `${words[0].toUpperCase()}${words.slice(1)}.`;

/** In the controller's own reasons. */
function whyItStaysDown(robot: Robot): Guidance {
  const { trip } = robot;
  const rising = robot.verdict("get_up");
  if (trip.name === "motor_dead")
    return {
      ...restart,
      banner: `Stopped, with no torque from: ${listed(robot.failedJoints)}`,
      hint: "It can limp with only one bad leg, and cannot begin to on stairs.",
    };
  if (rising.name === "in_emergency") return { ...restart, banner: "Stopped by a guard", hint: sentence(trip.words) };
  if (rising.name !== "accepted") return { ...restart, banner: "It cannot get up here", hint: sentence(rising.words) };
  if (trip.name === "still_down")
    return {
      ...restart,
      banner: "It tried to get up, and failed",
      hint: robot.liveMotors.length < robot.kind.joints.length ? "It is short of motors." : "",
    };
  return {
    level: "stopped",
    banner: "It waits to be told to get up",
    hint: "It does that unasked only if it fell while walking, and at most three times in a row.",
    button: "Get up",
    action: "get_up",
  };
}

export function guidance(robot: Robot): Guidance {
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
  if ((down && robot.inModeS > GIVEN_UP_S) || robot.trip.name === "motor_dead") return whyItStaysDown(robot);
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
  const unnoticed = listed(robot.killedJoints.filter((name) => !robot.failedJoints.includes(name)));
  if (unnoticed)
    return {
      ...restart,
      level: "warning",
      banner: `No power in: ${unnoticed}`,
      hint: "It is shown in red. The controller was not told, and finds out when it needs that motor. Drive on.",
    };
  const failed = listed(robot.failedJoints);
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
