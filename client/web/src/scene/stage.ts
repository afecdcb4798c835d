import type { GetEnvironmentResponse } from "terrane/v1/place_service_pb";
import type { World } from "terrane/v1/world_service_pb";
import {
  Group,
  MathUtils,
  PerspectiveCamera,
  Quaternion,
  Euler,
  Ray,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import type { Tile } from "../api/tiles";
import { Decks } from "./decks";
import { FramePacer } from "./frame_pacer";
import { Grass } from "./grass";
import { Ground } from "./ground";
import { Lighting } from "./lighting";
import { Materials } from "./materials";
import { NavMesh } from "./navmesh";
import { Plants } from "./plants";
import { Settlements } from "./settlements";
import { Shadows } from "./shadows";
import { Sky } from "./sky";
import { Solids } from "./solids";
import { WetPaint } from "./wet_paint";

/** Where the eye is, in world metres, and its heading clockwise from north and its pitch, in degrees. */
export interface Pose {
  position: Vector3;
  heading: number;
  pitch: number;
}

export const HIGHEST_EYE = 60000;
export const PITCHES = [-90, 70] as const;

export interface Detail {
  /** How far LOD 0 reaches, in tiles. */
  finestTiles: number;
  trianglePixels: number;
  /** The most pixels drawn for each of the page's, each way. */
  pixelRatio: number;
  /** Scales the distances at which plants are drawn. 0 draws none, and no shadows or patterns. */
  plants: number;
}

export const DETAILS = {
  low: { finestTiles: 0.5, trianglePixels: 24, pixelRatio: 0.5, plants: 0 },
  medium: { finestTiles: 1.25, trianglePixels: 6, pixelRatio: 1, plants: 0.7 },
  high: { finestTiles: 2, trianglePixels: 3, pixelRatio: 2, plants: 1.3 },
} satisfies Record<string, Detail>;

/** The scene's origin moves in these steps, so that floats stay fine and shaders' noise stays in place. */
const ORIGIN_STEP = 32768;

export function facing({ heading, pitch }: Pose): Quaternion {
  return new Quaternion().setFromEuler(new Euler(MathUtils.degToRad(pitch), MathUtils.degToRad(-heading), 0, "YXZ"));
}

/** Draws the world. Fires "frame" on every animation frame, and "drawn" after each that it draws. */
export class Stage extends EventTarget {
  readonly pose: Pose = { position: new Vector3(0, 1000, 0), heading: 0, pitch: -20 };
  readonly ground: Ground;
  readonly materials = new Materials(() => this.changed());
  readonly wetPaint = new WetPaint(() => this.redraw());
  readonly solids = new Solids();
  readonly settlements = new Settlements();
  detail: Detail = DETAILS.low;
  viewDistance = 1e4;
  private readonly renderer: WebGLRenderer;
  private readonly lighting = new Lighting();
  private readonly camera = new PerspectiveCamera(48);
  private readonly scene = new Scene();
  private readonly placed = new Group();
  private readonly sky = new Sky(this.lighting);
  private readonly plants = new Plants(this.lighting, this.materials, this.wetPaint);
  private readonly grass = new Grass(this.lighting);
  private readonly decks = new Decks(this.lighting);
  private readonly navMesh = new NavMesh();
  private readonly shadows: Shadows;
  private stale: "no" | "soon" | "now" = "no";
  private readonly pacer: FramePacer;

  constructor(readonly canvas: HTMLCanvasElement) {
    super();
    this.renderer = new WebGLRenderer({ canvas, antialias: true, powerPreference: "high-performance" });
    this.pacer = new FramePacer(this.renderer.getContext() as WebGL2RenderingContext);
    this.shadows = new Shadows(this.renderer, this.lighting);
    this.ground = new Ground(this.lighting, this.materials, this.wetPaint);
    this.scene.add(this.sky, this.placed.add(this.ground, this.plants, this.grass, this.decks, this.navMesh));
    new ResizeObserver(() => this.redraw()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => {
      this.materials.forgetPatterns();
      this.changed();
    });
    this.renderer.setAnimationLoop(() => this.onFrame());
  }

  /** Whether the picture shows all that the stage has been given. */
  get isDrawn(): boolean {
    return this.stale === "no" && (this.pacer.isIdle || this.pacer.isSmooth);
  }

  /** Metres from the eye down to the ground or water, if that is loaded. */
  get altitude(): number | undefined {
    const ground = this.ground.levelUnder(this.pose.position);
    return ground === undefined ? undefined : this.pose.position.y - ground;
  }

  /** The ground in the middle of the picture, or under the eye, and about how many metres the picture spans there. */
  get middle(): { center: Vector3; width: number } {
    const { position } = this.pose;
    const ray = new Ray(position, new Vector3(0, 0, -1).applyQuaternion(facing(this.pose)));
    const center = this.ground.pick(ray, this.viewDistance) ?? position.clone();
    return { center, width: Math.max(center.distanceTo(position), 400) };
  }

  /** For a change that somebody is waiting to see. */
  redraw(): void {
    this.stale = "now";
  }

  swap(dropped: Tile[], shown: Tile[]): void {
    if (dropped.length + shown.length === 0) return;
    this.ground.morphs = this.isAnimated;
    for (const layer of [this.ground, this.plants, this.grass, this.decks, this.navMesh, this.solids, this.settlements])
      layer.swap(dropped, shown);
    this.changed();
  }

  setEnvironment(world: World, environment: GetEnvironmentResponse): void {
    this.lighting.setEnvironment(environment);
    this.sky.setEnvironment(environment);
    this.plants.setColors(world.species, environment.speciesColors);
    this.grass.setEnvironment(world.covers, environment);
    this.changed();
  }

  rayThrough(event: { clientX: number; clientY: number }): Ray {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const way = new Vector3(event.clientX - left - width / 2, top + height / 2 - event.clientY, -this.focalPixels());
    return new Ray(this.pose.position.clone(), way.normalize().applyQuaternion(facing(this.pose)));
  }

  pick(event: { clientX: number; clientY: number }): Vector3 | undefined {
    return this.ground.pick(this.rayThrough(event), this.viewDistance);
  }

  /** Pixels from the canvas's corner, or undefined behind the eye. */
  project(point: Vector3): Vector2 | undefined {
    const { x, y, z } = point.clone().sub(this.pose.position).applyQuaternion(facing(this.pose).invert());
    if (z > -0.5) return undefined;
    const scale = this.focalPixels() / -z;
    return new Vector2(this.canvas.clientWidth / 2 + x * scale, this.canvas.clientHeight / 2 - y * scale);
  }

  private get isAnimated(): boolean {
    return this.pacer.isSmooth && this.detail.plants > 0 && this.ground.children.length > 0;
  }

  private focalPixels(): number {
    return this.canvas.clientHeight / 2 / Math.tan(MathUtils.degToRad(this.camera.fov / 2));
  }

  private changed(): void {
    this.shadows.invalidate();
    if (this.stale === "no") this.stale = "soon";
  }

  private onFrame(): void {
    this.dispatchEvent(new Event("frame"));
    const animate = this.isAnimated;
    if (!this.pacer.isDue(this.stale === "now") || (this.stale === "no" && !animate)) return;
    this.stale = "no";
    this.pacer.frame((seconds) => {
      if (animate) this.lighting.advance(Math.min(seconds, 0.1));
      this.draw();
    });
    this.dispatchEvent(new Event("drawn"));
  }

  private draw(): void {
    const { camera, canvas, pose, placed, detail } = this;
    const pixelRatio = Math.min(devicePixelRatio, detail.pixelRatio);
    const size = new Vector2(canvas.clientWidth, canvas.clientHeight).multiplyScalar(pixelRatio).round();
    if (!size.equals(this.renderer.getSize(new Vector2()))) this.renderer.setSize(size.x, size.y, false);
    const altitude = Math.max(this.altitude ?? 100, 0);
    placed.position.copy(pose.position).setY(0).divideScalar(ORIGIN_STEP).round().multiplyScalar(-ORIGIN_STEP);
    camera.position.addVectors(pose.position, placed.position);
    camera.quaternion.copy(facing(pose));
    [camera.aspect, camera.near, camera.far] = [size.x / size.y, Math.max(0.3, altitude / 20), 2 * this.viewDistance];
    camera.updateProjectionMatrix();
    this.lighting.uniforms.uViewDistance.value = this.viewDistance;

    const daylight = this.ground.daylightAt(pose.position);
    const canopy = this.ground.canopyAround(pose.position) * MathUtils.clamp(1.5 - altitude / 10, 0, 1);
    this.lighting.adapt(canopy * daylight, daylight);
    const retouched = this.wetPaint.takeStale();
    this.ground.repaint(retouched);
    if (retouched.length > 0) this.plants.showWetPaint();
    const changedGround = this.ground.fitDetail(pose.position, detail.trianglePixels / this.focalPixels());
    this.grass.fit(pose.position, detail.plants, this.ground, changedGround);
    if (this.plants.fit(pose.position, detail.plants, this.ground, changedGround) || changedGround.length > 0) {
      this.shadows.invalidate();
    }
    if (this.ground.advanceMorphs(performance.now())) this.changed();
    if (detail.plants > 0) this.materials.prepare(this.renderer);
    if (detail.plants === 0) {
      this.shadows.turnOff();
    } else {
      const ahead = new Vector3(0, 0, -1).applyQuaternion(camera.quaternion).setY(0);
      this.shadows.update(this.scene, camera.position.clone().setY(pose.position.y - altitude), ahead, altitude);
    }
    this.renderer.render(this.scene, camera);
  }
}
