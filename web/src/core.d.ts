/** controller_cpp/web/module.cpp. Each array is a view of its memory, valid until the next call. */
declare module "go2-core" {
  export interface Controller {
    sensors(): Float64Array;
    torques(): Float64Array;
    question(policy: number): Float32Array;
    answer(policy: number): Float32Array;
    command(vx: number, vy: number, wz: number): void;
    posture(heightM: number, pitchRad: number): void;
    request(request: number): void;
    cutPower(joint: number): void;
    failedJoints(): number;
    step(nowS: number): boolean;
    sweep(trueBase: object, cast: (origin: Float64Array, directions: Float64Array) => Float64Array): void;
    window(layout: object): Float32Array;
    mode(): number;
    trip(): number;
    verdict(request: number): number;
    driver(): number;
    driving(): boolean;
    degraded(): boolean;
    limit(): number;
    rescued(): boolean;
    load(steps: Uint8Array): void;
    replay(): number;
    delete(): void;
  }
  export interface CoreModule {
    Controller: new (robot: number, settings: object, lineup: object, motors: object[], seed: number) => Controller;
    HEAP8: Int8Array;
  }
  export default function load(options: { wasmBinary: ArrayBuffer }): Promise<CoreModule>;
}
