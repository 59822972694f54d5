/** The three WebAssembly programs: MuJoCo, our core, and ONNX Runtime with the policies' models. */
import loadMujoco, { type MainModule } from "@mujoco/mujoco";
import mujocoUrl from "@mujoco/mujoco/mujoco.wasm?url";
import loadCore, { type Controller, type CoreModule } from "go2-core";
import * as ort from "onnxruntime-web/wasm";
import ortUrl from "onnxruntime-web/ort-wasm-simd-threaded.wasm?url";
import coreUrl from "../generated/core.wasm?url";
import type { Index } from "./data";
import { downloadBytes, downloadJson } from "./download";

export class Runtime {
  private constructor(
    readonly mujoco: MainModule,
    readonly core: CoreModule,
    readonly index: Index,
    private readonly sessions: Record<string, ort.InferenceSession>,
  ) {}

  static async load(): Promise<Runtime> {
    ort.env.wasm.numThreads = 1; // more would need special HTTP headers
    const [mujoco, core, index] = await Promise.all([
      downloadBytes(mujocoUrl).then((wasmBinary) => loadMujoco({ wasmBinary })),
      downloadBytes(coreUrl).then((wasmBinary) => loadCore({ wasmBinary })),
      downloadJson<Index>("data/index.json"),
      downloadBytes(ortUrl).then((wasmBinary) => (ort.env.wasm.wasmBinary = wasmBinary)),
    ]);
    const sessions: Record<string, ort.InferenceSession> = {};
    for (const name of Object.keys(index.policies).filter((name) => index.policies[name].spec.model))
      sessions[name] = await ort.InferenceSession.create(await downloadBytes(`data/${name}.onnx`));
    return new Runtime(mujoco, core, index, sessions);
  }

  /** The caller deletes it. */
  controller(policy: string, seed: number, lostJoints: number[] = []): Controller {
    const robot = this.index.robots[this.index.policies[policy].robot];
    const { members, seats } = this.index.policies[policy];
    return new this.core.Controller(
      robot.kind,
      { ...robot.settings, lost_joints: lostJoints.reduce((set, joint) => set + 2 ** joint, 0) },
      { controllers: members.map((name) => this.index.policies[name].spec), seats },
      robot.motors,
      seed,
    );
  }

  /** Runs the models on what the controller's last step asked, if it asked. An MPC's plans are solved in the core. */
  async answer(controller: Controller, policy: string): Promise<void> {
    for (const [slot, name] of this.index.policies[policy].members.entries()) {
      const { model } = this.index.policies[name].spec;
      const question = controller.question(slot).slice();
      if (!model || !question.length) continue;
      const { inputs, outputs } = model;
      const feeds: Record<string, ort.Tensor> = {};
      let at = 0;
      for (const input of inputs) {
        const size = input.shape.reduce((a, b) => a * b, 1);
        feeds[input.name] = new ort.Tensor(question.subarray(at, (at += size)), input.shape);
      }
      const results = await this.sessions[name].run(feeds);
      at = 0;
      for (const output of outputs) {
        controller.answer(slot).set(results[output.name].data as Float32Array, at);
        at += results[output.name].size;
      }
    }
  }
}
