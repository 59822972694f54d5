/** Draws the robot, its terrain and its map. */
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Rgb } from "../../go2_deploy/viewer/static/page.js";
import type { Index, MeshData } from "./data";
import type { Robot } from "./robot";

const SKY = 0xf1f3f5;
const DEAD_COLOUR = 0xe01010;
const GRID_REACH_M = 25;
const FADED_OPACITY = 0.15;
/** Rough ground has more, and is too low to hide anything. */
const MOST_VERTICES_TO_FADE = 100;
const SUN = new THREE.Vector3(-1.5, -1, 4);

type Part = THREE.Mesh<THREE.BufferGeometry, THREE.MeshLambertMaterial>;

const colourOf = (rgb: Rgb) => new THREE.Color(`rgb(${rgb})`);
const decoded = (text: string) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;

function part(data: MeshData, flatShading: boolean): Part {
  const geometry = new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(new Float32Array(decoded(data.vertices)), 3))
    .setIndex(new THREE.BufferAttribute(new Uint32Array(decoded(data.faces)), 1));
  geometry.computeVertexNormals();
  const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color: colourOf(data.colour), flatShading }));
  [mesh.castShadow, mesh.receiveShadow] = [!flatShading, flatShading];
  mesh.userData.colour = colourOf(data.colour);
  return mesh;
}

/** In pieces of a metre, since some renderers drop a line that passes behind the camera. */
function gridLines(): THREE.BufferGeometry {
  const metres = Array.from({ length: 2 * GRID_REACH_M }, (_, i) => i - GRID_REACH_M);
  const ends = metres.flatMap((x) => metres.flatMap((y) => [x, y, 0, x + 1, y, 0, x, y, 0, x, y + 1, 0]));
  return new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(ends, 3));
}

export class View {
  private readonly renderer: THREE.WebGLRenderer;
  private readonly world = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera(50, 1, 0.05, 60);
  private readonly orbit: OrbitControls;
  private readonly sun = new THREE.DirectionalLight(0xffffff, 1.8);
  readonly grid = new THREE.LineSegments(gridLines(), new THREE.LineBasicMaterial({ color: 0xaab0b9 }));
  private links: [number, Part][] = [];
  private readonly cells: THREE.InstancedMesh;
  private readonly ramp: THREE.Color[];
  private readonly unknown: THREE.Color;
  terrain: Part[] = [];

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly index: Index,
  ) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.shadowMap.enabled = this.sun.castShadow = true;
    Object.assign(this.sun.shadow.camera, { left: -1.5, right: 1.5, top: 1.5, bottom: -1.5, far: 10 });
    [this.world.background, this.world.fog] = [new THREE.Color(SKY), new THREE.Fog(SKY, 8, 30)];
    this.camera.up.set(0, 0, 1);
    this.orbit = Object.assign(new OrbitControls(this.camera, canvas), {
      enablePan: false,
      minDistance: 0.6,
      maxDistance: 12,
      maxPolarAngle: Math.PI / 2 - 0.05, // never under the robot, and so never under its floor
    });
    const { cells_x, cells_y, cell_m } = index.window;
    this.cells = new THREE.InstancedMesh(
      new THREE.PlaneGeometry(0.6 * cell_m, 0.6 * cell_m),
      new THREE.MeshBasicMaterial(),
      cells_x * cells_y,
    );
    this.cells.frustumCulled = false;
    [this.ramp, this.unknown] = [index.legend.ramp.map(colourOf), colourOf(index.legend.unknown)];
    this.world.add(new THREE.AmbientLight(0xffffff, 1.3), this.sun, this.sun.target, this.grid, this.cells);
  }

  get geometries(): number {
    return this.renderer.info.memory.geometries;
  }

  /** Takes the robot's looks and terrain, and puts the camera back behind it. */
  start(robot: Robot): void {
    const shown = () => [...this.terrain, ...this.links.map(([, mesh]) => mesh)];
    for (const old of shown()) {
      old.removeFromParent().geometry.dispose();
      old.material.dispose();
    }
    this.terrain = robot.scene.meshes.map((data) => part(data, true));
    this.links = robot.kind.meshes.map((data) => [data.body, part(data, false)]);
    this.world.add(...shown());
    this.grid.position.z = robot.scene.floor_z + 0.003;
    this.orbit.target.fromArray(robot.pose(1));
    this.camera.position.fromArray(robot.kind.camera_m).add(this.orbit.target);
  }

  private fadeWhatHides(base: THREE.Vector3): void {
    const toRobot = base.clone().sub(this.camera.position);
    const [far, way] = [toRobot.length(), toRobot.clone().normalize()];
    // From the robot too, since a ray misses a shape that it starts in.
    const rays = [
      new THREE.Raycaster(this.camera.position, way, 0, far),
      new THREE.Raycaster(base, way.clone().negate(), 0, far),
    ];
    for (const mesh of this.terrain) {
      const hides =
        mesh.geometry.attributes.position.count <= MOST_VERTICES_TO_FADE &&
        rays.some((ray) => ray.intersectObject(mesh).length);
      if (hides !== mesh.material.transparent)
        Object.assign(mesh.material, { transparent: hides, opacity: hides ? FADED_OPACITY : 1, needsUpdate: true });
    }
  }

  private drawMap(values: Float32Array): void {
    const { cells_x, cells_y, cell_m, centre_x_m, centre_y_m } = this.index.window;
    const [matrix, colour, last] = [new THREE.Matrix4(), new THREE.Color(), this.ramp.length - 1];
    for (let i = 0; i < this.cells.count; ++i) {
      const x = centre_x_m + ((i % cells_x) - (cells_x - 1) / 2) * cell_m;
      const y = centre_y_m + (Math.floor(i / cells_x) - (cells_y - 1) / 2) * cell_m;
      const along =
        THREE.MathUtils.clamp(THREE.MathUtils.inverseLerp(...this.index.heights_m, values[i]), 0, 0.999) * last;
      colour.lerpColors(this.ramp[Math.floor(along)], this.ramp[Math.floor(along) + 1], along % 1);
      this.cells.setMatrixAt(i, matrix.makeTranslation(x, y, values[i] + 0.012));
      this.cells.setColorAt(i, values[this.cells.count + i] ? this.unknown : colour);
    }
    this.cells.instanceMatrix.needsUpdate = this.cells.instanceColor!.needsUpdate = true;
  }

  draw(robot: Robot, showMap: boolean, elapsedS: number): void {
    for (const [link, mesh] of this.links) {
      const [x, y, z, w, i, j, k] = robot.pose(link);
      mesh.visible = robot.hasLink(link);
      mesh.material.color.set(robot.hasDeadMotor(link) ? DEAD_COLOUR : mesh.userData.colour);
      mesh.position.set(x, y, z);
      mesh.quaternion.set(i, j, k, w);
    }
    const base = new THREE.Vector3().fromArray(robot.pose(1));
    const values = showMap ? robot.window() : null;
    this.cells.visible = Boolean(values);
    this.cells.position.copy(base);
    this.cells.rotation.z = robot.yawRad;
    if (values) this.drawMap(values);

    const shift = base
      .clone()
      .sub(this.orbit.target)
      .multiplyScalar(Math.min(8 * elapsedS, 1));
    this.camera.position.add(shift);
    this.orbit.target.add(shift);
    this.orbit.update();
    this.sun.position.addVectors(this.sun.target.position.copy(base), SUN);
    this.grid.position.setX(Math.round(base.x)).setY(Math.round(base.y));
    this.fadeWhatHides(base);
    const size = new THREE.Vector2(this.canvas.clientWidth, this.canvas.clientHeight);
    if (size.x && size.y && !this.renderer.getSize(new THREE.Vector2()).equals(size)) {
      this.renderer.setSize(size.x, size.y, false);
      this.camera.aspect = size.x / size.y;
      this.camera.zoom = Math.min(this.camera.aspect * 1.2, 1);
      this.camera.updateProjectionMatrix();
    }
    this.renderer.render(this.world, this.camera);
  }
}
