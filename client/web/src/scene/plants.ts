import type { Color as Rgb } from "terrane/v1/common_pb";
import type { Instance } from "terrane/v1/tiles_pb";
import { type Species, SpeciesKind } from "terrane/v1/world_service_pb";
import {
  Box3,
  type BufferGeometry,
  Color,
  DataTexture,
  DoubleSide,
  FloatType,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  MathUtils,
  Mesh,
  RGBAFormat,
  type ShaderMaterial,
  Sphere,
  SRGBColorSpace,
  Vector3,
} from "three";
import { type Tile, tileSize } from "../api/tiles";
import { buildingModel } from "./building_models";
import type { Ground } from "./ground";
import type { Lighting } from "./lighting";
import type { Materials } from "./materials";
import { plantModel, shapeOf } from "./plant_models";
import courses from "./shaders/courses.glsl";
import foliage from "./shaders/foliage.glsl";
import patterns from "./shaders/patterns.glsl";
import fragment from "./shaders/plant.frag.glsl";
import vertex from "./shaders/plant.vert.glsl";
import { CASTS_NEAR } from "./shadows";
import type { Planted, Retouch, WetPaint } from "./wet_paint";

const MOST_SPECIES = 256;
/** A model gets its next level of detail when it is this many times its height away. */
const DETAIL_DISTANCES = [250, 32, 7];
/** Near instances are batched in squares of this size, so that only the nearest get the finest models. */
const BATCH_METRES = 64;
/** Lower plants keep their detail as far as one of this height. */
const LEAST_HEIGHT = 10;
const OUT_OF_SIGHT = -1e6;

const isBuilding = ({ kind }: Species): boolean => kind === SpeciesKind.BUILDING;

/** The instances of one model in one place. */
class Batch extends Mesh<InstancedBufferGeometry, ShaderMaterial> {
  readonly box = new Box3();
  readonly boundingSphere: Sphere;
  private readonly places: InstancedBufferAttribute;
  private readonly perInstance: Record<string, InstancedBufferAttribute>;
  /** For each instance, its height if it has one of its own. */
  private readonly ownHeights: (number | undefined)[];
  private readonly model: (detail: number) => BufferGeometry;
  private tallest = 0;
  private detail = -1;
  private shadowIndices = 0;

  constructor({ world, origin, instances }: Planted, lod: number, material: ShaderMaterial) {
    super(new InstancedBufferGeometry(), material);
    const first = world.species[instances[0].species];
    this.model = (detail) => (isBuilding(first) ? buildingModel(first, lod < 2) : plantModel(shapeOf(first), detail));
    const [places, sizes, looks] = [4, 3, 4].map(
      (n) => new InstancedBufferAttribute(new Float32Array(n * instances.length), n),
    );
    // A coarse tile holds fewer plants, so each is drawn wider.
    const widen = shapeOf(first) === "rock" ? 1 : 1.22 ** lod;
    const point = new Vector3();
    instances.forEach(({ species, x, y, z, yaw, scale, tiltX, tiltZ, tint }, i) => {
      const { crown, radius, height, footprintX, footprintZ } = world.species[species];
      const round = widen * Math.max(crown, radius);
      places.setXYZW(i, x, y, z, MathUtils.degToRad(yaw));
      if (isBuilding(first)) sizes.setXYZ(i, scale, scale, scale);
      else sizes.setXYZ(i, scale * (footprintX / 2 || round), scale * height, scale * (footprintZ / 2 || round));
      looks.setXYZW(i, tiltX, tiltZ, species, tint);
      this.tallest = Math.max(this.tallest, scale * height);
      this.box.expandByPoint(point.set(x, y, z));
    });
    this.places = places;
    this.ownHeights = instances.map(({ raised, y }) => (raised ? y : undefined));
    const daylights = new InstancedBufferAttribute(new Float32Array(instances.length).fill(1), 1);
    this.perInstance = { aPlace: places, aSize: sizes, aLook: looks, aDaylight: daylights };
    this.boundingSphere = this.box.expandByScalar(this.tallest).getBoundingSphere(new Sphere());
    this.box.translate(this.position.set(origin.x, 0, origin.z));
    this.layers.enable(CASTS_NEAR);
  }

  override onBeforeRender(): void {
    const isCasting = !("caster" in this.material);
    this.geometry.setDrawRange(0, isCasting ? this.shadowIndices : Infinity);
  }

  /** Stands every instance on the ground as it is drawn, which may be coarser than the one it was placed on. */
  seat(ground: Ground, erasers: Retouch[]): void {
    const { places, position } = this;
    for (let i = 0; i < places.count; ++i) {
      const [x, z] = [position.x + places.getX(i), position.z + places.getZ(i)];
      const isErased = erasers.some((eraser) => eraser.hides!(x, z, this.perInstance.aLook.getZ(i)));
      const own = this.ownHeights[i];
      places.setY(i, isErased ? OUT_OF_SIGHT : (own ?? ground.heightAt(x, z, false) ?? places.getY(i)));
      if (own !== undefined) this.perInstance.aDaylight.setX(i, ground.daylightAt(new Vector3(x, own - 0.5, z)));
    }
    places.needsUpdate = this.perInstance.aDaylight.needsUpdate = true;
  }

  /** Returns whether the model changed. */
  fitDetail(eye: Vector3, reach: number): boolean {
    const heights = this.box.distanceToPoint(eye) / Math.max(this.tallest, LEAST_HEIGHT);
    const detail = DETAIL_DISTANCES.findLastIndex((limit) => heights < limit * reach);
    this.visible = detail >= 0;
    if (detail === this.detail || detail < 0) return false;
    this.detail = detail;
    this.geometry.dispose();
    // A copy, since disposing of a geometry frees the buffers that it shares.
    const { index, attributes, userData } = this.model(detail).clone();
    this.shadowIndices = userData.shadowIndices;
    this.geometry = new InstancedBufferGeometry().setIndex(index);
    this.geometry.attributes = { ...attributes, ...this.perInstance };
    this.geometry.instanceCount = this.places.count;
    return true;
  }
}

/** Trees, bushes, rocks and buildings. */
export class Plants extends Group {
  private readonly batches = new Map<Tile | Planted, Batch[]>();
  private wet: Planted[] = [];
  private readonly unseated = new Set<Batch>();
  private readonly colors = new DataTexture(new Float32Array(8 * MOST_SPECIES), MOST_SPECIES, 2, RGBAFormat, FloatType);
  private readonly material: ShaderMaterial;

  constructor(
    lighting: Lighting,
    materials: Materials,
    private readonly wetPaint: WetPaint,
  ) {
    super();
    const uniforms = { ...materials.uniforms, uSpeciesColors: { value: this.colors } };
    this.material = lighting.material(vertex, patterns + foliage + courses + fragment, uniforms, [
      patterns + foliage,
      "foliage();",
    ]);
    Object.assign(this.material, { side: DoubleSide, defines: { FOLIAGE: true } });
  }

  /** `seasonal` stands in for each species' own colour. */
  setColors(species: Species[], seasonal: Rgb[]): void {
    const linear = (color?: Rgb): number[] =>
      new Color().setRGB(color!.red / 255, color!.green / 255, color!.blue / 255, SRGBColorSpace).toArray();
    const texels = this.colors.image.data as Float32Array;
    species.forEach(({ color, tint }, index) => {
      const own = linear(color);
      texels.set(linear(seasonal[index] ?? color), 4 * index);
      texels.set(
        linear(tint).map((value, i) => (value + 1e-3) / (own[i] + 1e-3)),
        4 * (MOST_SPECIES + index),
      );
    });
    this.colors.needsUpdate = true;
  }

  /** Takes vegetation tiles, and ignores the rest. */
  swap(dropped: Tile[], shown: Tile[]): void {
    for (const tile of dropped) this.uproot(tile);
    for (const tile of shown) {
      const { data, world, address } = tile;
      if (data.kind !== "vegetation") continue;
      const size = tileSize(world, address.lod);
      this.plant(
        tile,
        { world, origin: { x: address.x * size, z: address.z * size }, instances: data.instances.splice(0) },
        address.lod,
      );
    }
  }

  showWetPaint(): void {
    for (const planted of this.wet) this.uproot(planted);
    this.wet = this.wetPaint.all.flatMap(({ planted }) => planted ?? []);
    for (const planted of this.wet) this.plant(planted, planted, 0);
  }

  /** Prepares a frame. `reach` scales the distances at which models change. Returns whether any did. */
  fit(eye: Vector3, reach: number, ground: Ground, changedGround: Box3[]): boolean {
    const erasers = this.wetPaint.all.filter(({ hides }) => hides);
    let changed = false;
    for (const batch of [...this.batches.values()].flat()) {
      changed = batch.fitDetail(eye, reach) || changed;
      const { min, max } = batch.box;
      if (
        changedGround.some((box) => box.min.x < max.x && box.max.x > min.x && box.min.z < max.z && box.max.z > min.z)
      ) {
        this.unseated.add(batch);
      }
      if (batch.visible && this.unseated.delete(batch)) batch.seat(ground, erasers);
    }
    return changed;
  }

  private plant(owner: Tile | Planted, planted: Planted, lod: number): void {
    const shapes = planted.world.species.map((species, index) => (isBuilding(species) ? index : shapeOf(species)));
    const groups = new Map<string, Instance[]>();
    for (const instance of planted.instances) {
      const square = lod > 0 ? "" : [instance.x, instance.z].map((metres) => Math.floor(metres / BATCH_METRES));
      const name = `${shapes[instance.species]} ${square}`;
      if (!groups.get(name)?.push(instance)) groups.set(name, [instance]);
    }
    const batches = [...groups.values()].map((instances) => new Batch({ ...planted, instances }, lod, this.material));
    this.batches.set(owner, batches);
    for (const batch of batches) {
      this.add(batch);
      this.unseated.add(batch);
    }
  }

  private uproot(owner: Tile | Planted): void {
    for (const batch of this.batches.get(owner) ?? []) {
      this.unseated.delete(batch);
      batch.removeFromParent().geometry.dispose();
    }
    this.batches.delete(owner);
  }
}
