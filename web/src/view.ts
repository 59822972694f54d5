/** Draws the robot, its terrain and its map. */
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Index, MeshData, Rgb } from "./data";
import type { Robot } from "./robot";

const SKY = 0xf1f3f5;
const UNKNOWN = new THREE.Color(0x969696);
const SUN = new THREE.Vector3(-1.5, -1, 4);

type Part = THREE.Mesh<THREE.BufferGeometry, THREE.Material>;

const colourOf = (rgb: Rgb) => new THREE.Color(`rgb(${rgb})`);
const decoded = (text: string) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;

function part(data: MeshData, flatShading: boolean): Part {
  const geometry = new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(new Float32Array(decoded(data.vertices)), 3))
    .setIndex(new THREE.BufferAttribute(new Uint32Array(decoded(data.faces)), 1));
  geometry.computeVertexNormals();
  const mesh = new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color: colourOf(data.colour), flatShading }));
  [mesh.castShadow, mesh.receiveShadow] = [!flatShading, flatShading];
  return mesh;
}

export class View {
  private readonly renderer: THREE.WebGLRenderer;
  private readonly world = new THREE.Scene();
  private readonly camera = new THREE.PerspectiveCamera(50, 1, 0.05, 60);
  private readonly orbit: OrbitControls;
  private readonly sun = new THREE.DirectionalLight(0xffffff, 1.8);
  private readonly grid = new THREE.GridHelper(120, 120, 0xb8bec6, 0xb8bec6).rotateX(Math.PI / 2);
  private readonly links: [number, Part][];
  private readonly cells: THREE.InstancedMesh;
  private readonly ramp: THREE.Color[];
  private terrain: Part[] = [];

  constructor(
    canvas: HTMLCanvasElement,
    private readonly index: Index,
  ) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.shadowMap.enabled = this.sun.castShadow = true;
    Object.assign(this.sun.shadow.camera, { left: -1.5, right: 1.5, top: 1.5, bottom: -1.5, far: 10 });
    [this.world.background, this.world.fog] = [new THREE.Color(SKY), new THREE.Fog(SKY, 8, 30)];
    this.camera.up.set(0, 0, 1);
    this.camera.position.set(-1.3, -1.2, 0.8);
    this.orbit = Object.assign(new OrbitControls(this.camera, canvas), {
      enablePan: false,
      minDistance: 0.6,
      maxDistance: 12,
    });
    this.links = index.robot.map((data) => [data.body, part(data, false)]);
    const { cells_x, cells_y, cell_m } = index.window;
    this.cells = new THREE.InstancedMesh(
      new THREE.PlaneGeometry(0.6 * cell_m, 0.6 * cell_m),
      new THREE.MeshBasicMaterial(),
      cells_x * cells_y,
    );
    this.cells.frustumCulled = false;
    this.ramp = index.colours.ramp.map(colourOf);
    this.world.add(
      new THREE.AmbientLight(0xffffff, 1.3),
      this.sun,
      this.sun.target,
      this.grid,
      this.cells,
      ...this.links.map(([, mesh]) => mesh),
    );
  }

  get geometries(): number {
    return this.renderer.info.memory.geometries;
  }

  setTerrain(meshes: MeshData[]): void {
    for (const old of this.terrain) {
      old.removeFromParent().geometry.dispose();
      old.material.dispose();
    }
    this.terrain = meshes.map((data) => part(data, true));
    this.world.add(...this.terrain);
    this.grid.position.z = Math.min(...this.terrain.map((mesh) => new THREE.Box3().setFromObject(mesh).max.z)) + 0.003;
    this.grid.position.z = new THREE.Box3().setFromObject(this.terrain[0]).max.z + 0.003; // the floor comes first
  }

  private drawMap(values: Float32Array): void {
    const { cells_x, cells_y, cell_m, centre_x_m, centre_y_m } = this.index.window;
    const [matrix, colour, last] = [new THREE.Matrix4(), new THREE.Color(), this.ramp.length - 1];
    for (let i = 0; i < this.cells.count; ++i) {
      const x = centre_x_m + ((i % cells_x) - (cells_x - 1) / 2) * cell_m;
      const y = centre_y_m + (Math.floor(i / cells_x) - (cells_y - 1) / 2) * cell_m;
      const along =
        THREE.MathUtils.clamp(THREE.MathUtils.inverseLerp(...this.index.colours.heights_m, values[i]), 0, 0.999) * last;
      colour.lerpColors(this.ramp[Math.floor(along)], this.ramp[Math.floor(along) + 1], along % 1);
      this.cells.setMatrixAt(i, matrix.makeTranslation(x, y, values[i] + 0.012));
      this.cells.setColorAt(i, values[this.cells.count + i] ? UNKNOWN : colour);
    }
    this.cells.instanceMatrix.needsUpdate = this.cells.instanceColor!.needsUpdate = true;
  }

  draw(robot: Robot, showMap: boolean, elapsedS: number): void {
    for (const [link, mesh] of this.links) {
      const [x, y, z, w, i, j, k] = robot.pose(link);
      mesh.visible = robot.hasLink(link);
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
    if (!this.renderer.getSize(new THREE.Vector2()).equals(new THREE.Vector2(innerWidth, innerHeight))) {
      this.renderer.setSize(innerWidth, innerHeight, false);
      this.camera.aspect = innerWidth / innerHeight;
      this.camera.zoom = Math.min(this.camera.aspect * 1.2, 1);
      this.camera.updateProjectionMatrix();
    }
    this.renderer.render(this.world, this.camera);
  }
}
