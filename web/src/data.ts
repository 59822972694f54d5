/** What go2_deploy/viewer/playground.py writes. */

export type Rgb = [number, number, number];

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
  spec: { model: { inputs: TensorSpec[]; outputs: TensorSpec[] }; joints: { action_scale: number }[] };
  fallback: string | null;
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
  losses: Record<string, Loss>;
}
export interface Index {
  settings: object;
  motors: object[];
  scenes: string[];
  joints: string[];
  losses: string[];
  lock_play_rad: number;
  policies: Record<string, PolicyData>;
  window: { cells_x: number; cells_y: number; cell_m: number; centre_x_m: number; centre_y_m: number };
  colours: { ramp: Rgb[]; heights_m: [number, number] };
  modes: string[];
  requests: string[];
  robot: MeshData[];
}

export async function fetchData(name: string): Promise<Response> {
  const response = await fetch(`data/${name}`);
  if (!response.ok) throw new Error(`${name} could not be loaded (${response.status})`);
  return response;
}
