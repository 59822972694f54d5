/** What go2_deploy/viewer/playground.py writes. */

import type { Legend, Rgb } from "../../go2_deploy/viewer/static/page.js";

export interface Interval {
  low: number;
  high: number;
}

export interface MeshData {
  body: number;
  colour: Rgb;
  vertices: string;
  faces: string;
}
export interface TensorSpec {
  name: string;
  shape: number[];
}
export interface PolicyData {
  /** An MPC has no model. */
  spec: {
    model?: { inputs: TensorSpec[]; outputs: TensorSpec[] };
    postures: { height_m: Interval; pitch_rad: Interval };
    commands: { vx: Interval };
  };
  robot: string;
  summary: string;
  about: string;
  speed: number;
  /** The policies that run with it, itself first, and each seat's place among them. */
  members: string[];
  seats: Record<string, number>;
  mapped: boolean;
}
/** The joints that go with a lost part, and for each array of the model its changed places and values. */
export interface Loss {
  joints: number[];
  changes: Record<string, [number, number][]>;
}
export interface SceneData {
  xml: string;
  start: number[];
  parts: { base_body: number; accelerometer: number; joints: number[] };
  meshes: MeshData[];
  floor_z: number;
  losses: Record<string, Loss>;
}
export interface RobotData {
  kind: number;
  must_balance: boolean;
  settings: object;
  motors: object[];
  scenes: string[];
  joints: string[];
  losses: string[];
  shove: number;
  camera_m: [number, number, number];
  meshes: MeshData[];
}
export interface Named {
  name: string;
  words: string;
}
export interface Index {
  robots: Record<string, RobotData>;
  lock_play_rad: number;
  policies: Record<string, PolicyData>;
  window: { cells_x: number; cells_y: number; cell_m: number; centre_x_m: number; centre_y_m: number };
  legend: Legend;
  heights_m: [number, number];
  modes: string[];
  stops: string[];
  requests: string[];
  /** Each cause of an emergency stop, and each answer to a request, in the order of the core's. */
  trips: Named[];
  verdicts: Named[];
}
