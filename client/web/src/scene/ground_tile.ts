import type { River } from "terrane/v1/tiles_pb";
import {
  Box3,
  type BufferGeometry,
  DataTexture,
  FloatType,
  type IUniform,
  LinearFilter,
  LinearMipmapLinearFilter,
  MathUtils,
  Mesh,
  RedFormat,
  RGBAFormat,
  Sphere,
  SRGBColorSpace,
  Vector3,
} from "three";
import type { Address, Volume } from "../api/tiles";
import { groundGeometry } from "./ground_geometry";
import { chiefSurfaces, RELIEF_REACH, signedDepths, waterTexels, writeRelief, writeRivers } from "./ground_maps";
import type { Lighting, LitMaterial } from "./lighting";
import type { Materials } from "./materials";
import { Rock, type Space } from "./rock";
import { rockGeometry } from "./rock_geometry";
import cut from "./shaders/cut.glsl";
import fragment from "./shaders/ground.frag.glsl";
import vertex from "./shaders/ground.vert.glsl";
import patterns from "./shaders/patterns.glsl";
import rockVertex from "./shaders/rock.vert.glsl";
import surfaces from "./shaders/surfaces.glsl";
import { CASTS_FAR } from "./shadows";

const MORPH_MILLISECONDS = 500;
const MOST_STRIDE_DOUBLINGS = 3;

/** Square grids with the same samples. */
export interface GroundLayers {
  heights: Float32Array;
  levels?: Float32Array;
  rivers?: River[];
  colors?: Uint8Array;
  /** A byte for each surface at each sample. */
  weights?: Uint8Array;
  overlay?: Uint8Array;
  volume?: Volume;
}

/** What all tiles are drawn with. */
export interface GroundLook {
  lighting: Lighting;
  materials: Materials;
  borders: IUniform;
  /** Whether the ground has patterns and shadows. */
  isDetailed: boolean;
}

/** The heights that a tile starts from, and since when it has been leaving them. */
export interface Morph {
  heights: Float32Array;
  since?: number;
}

function bytesTexture(pixels: Uint8Array): DataTexture {
  const width = Math.sqrt(pixels.length / 4);
  const texture = new DataTexture(pixels, width, width);
  return Object.assign(texture, {
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    anisotropy: width > 1 ? 4 : 1,
    needsUpdate: true,
  });
}

function floatTexture(values: Float32Array, channels: 1 | 4 = 1): DataTexture {
  const [width, format] = [Math.sqrt(values.length / channels), channels === 1 ? RedFormat : RGBAFormat] as const;
  return Object.assign(new DataTexture(values, width, width, format, FloatType), { needsUpdate: true });
}

function cutTexture(holes: Uint32Array | undefined, cells: number): DataTexture {
  const width = holes ? cells : 1;
  const bytes = new Uint8Array(width * width);
  for (const cell of holes ?? []) bytes[cell] = 255;
  return Object.assign(new DataTexture(bytes, width, width, RedFormat), { needsUpdate: true });
}

/** One tile of ground with its water and its caves. Its position is its north-west corner. */
export class GroundTile extends Mesh<BufferGeometry, LitMaterial> {
  /** In world metres. */
  readonly box: Box3;
  readonly boundingSphere: Sphere;
  private readonly heights: Float32Array;
  private readonly surface: Float32Array;
  private readonly colors?: Uint8Array;
  private readonly width: number;
  private readonly spacing: number;
  private readonly relief: DataTexture;
  private readonly textures: DataTexture[];
  private readonly rock?: Rock;
  private readonly rockMesh?: Mesh<BufferGeometry, LitMaterial>;
  /** Rock meets the ground at its samples, so then it neither morphs nor skips any. */
  private readonly hasHoles: boolean;
  private stride = 0;

  constructor(
    readonly address: Address,
    size: number,
    layers: GroundLayers,
    { lighting, materials, borders, isDetailed }: GroundLook,
    public morph?: Morph,
  ) {
    super();
    const heights = (this.heights = layers.heights);
    const { volume } = layers;
    this.hasHoles = (volume?.holes.length ?? 0) > 0;
    if (this.hasHoles) this.morph = morph = undefined;
    this.colors = layers.colors;
    const width = (this.width = Math.sqrt(heights.length));
    const spacing = (this.spacing = size / (width - 1));
    const depths = layers.levels && signedDepths(heights, layers.levels, width);
    this.surface = depths ? heights.map((height, at) => height + Math.max(depths[at], 0)) : heights;

    const relief = new Uint8Array(4 * heights.length);
    const inner = [RELIEF_REACH, width - RELIEF_REACH];
    writeRelief((x, z) => heights[z * width + x], spacing, width, inner, inner, relief);
    writeRivers(layers.rivers ?? [], spacing, width, relief);
    this.relief = bytesTexture(relief);
    const chief = layers.weights && chiefSurfaces(layers.weights, heights.length, materials.looks);
    const weights = (chief?.images ?? [new Uint8Array(4), new Uint8Array(4)]).map((image) =>
      Object.assign(bytesTexture(image), { generateMipmaps: false, minFilter: LinearFilter, anisotropy: 1 }),
    );
    const channels = Array.from({ length: 8 }, (_, channel) => chief?.surfaces[channel] ?? 0);
    const maps = {
      uBefore: floatTexture(morph?.heights ?? new Float32Array(1)),
      uSurface: floatTexture(this.surface),
      uRelief: this.relief,
      uColors: Object.assign(bytesTexture(layers.colors ?? Uint8Array.of(128, 128, 128, 0)), {
        colorSpace: SRGBColorSpace,
      }),
      // Every GPU can filter half floats.
      uWater: Object.assign(
        floatTexture(depths ? waterTexels(depths, layers.levels!, width, spacing) : Float32Array.of(-1, 0, 0, 0), 4),
        {
          internalFormat: "RGBA16F",
          magFilter: LinearFilter,
          minFilter: LinearFilter,
        },
      ),
      uCut: cutTexture(volume?.holes, width - 1),
      uOverlay: bytesTexture(layers.overlay ?? new Uint8Array(4)),
    };
    this.textures = [...Object.values(maps), ...weights];
    const uniforms = {
      ...materials.uniforms,
      uWeights: { value: weights },
      uLooks: { value: channels.map((surface) => materials.looks[surface]) },
      uMaps: { value: channels.map((surface) => materials.maps[surface]) },
      uMorph: { value: morph ? 0 : 1 },
      uCoarsening: { value: 0 },
      ...Object.fromEntries(Object.entries(maps).map(([name, value]) => [name, { value }])),
      uCells: { value: width - 1 },
      uSpacing: { value: spacing },
      uStride: { value: 1 },
      uBorders: borders,
      uHasCaves: { value: volume !== undefined },
    };
    const shader = patterns + surfaces + cut + fragment;
    this.material = lighting.material(
      vertex,
      shader,
      uniforms,
      this.hasHoles ? [cut, "if (isCut()) discard;"] : undefined,
    );

    // A renderer without a GPU runs both sides of every branch, so what a tile has no use for is left out.
    const isWet = depths !== undefined || (layers.rivers?.length ?? 0) > 0;
    const defines = { DETAILED: isDetailed, NEAR: isDetailed && chief !== undefined };
    this.material.defines = { ...defines, WET: isWet, CUT: this.hasHoles };
    if (volume) {
      const cells = width - 1;
      this.rock = new Rock(volume, cells, spacing);
      // The ground draws the water that lies over it.
      const isDrawn = (cell: number, level: number): boolean => {
        const first = cell + Math.floor(cell / cells);
        return [0, 1, width, width + 1].some((corner) => Math.abs(this.surface[first + corner] - level) > 0.01);
      };
      const all = { ...uniforms, uAllLooks: { value: materials.looks }, uAllMaps: { value: materials.maps } };
      this.rockMesh = new Mesh(
        rockGeometry(volume, this.rock, cells, spacing, isDrawn),
        Object.assign(lighting.material(rockVertex, shader, all), { defines: { ...defines, ROCK: true } }),
      );
      this.rockMesh.layers.enable(CASTS_FAR);
      this.add(this.rockMesh);
    }

    let [lowest, highest] = [Infinity, -Infinity];
    for (const height of this.surface) {
      lowest = Math.min(lowest, height);
      highest = Math.max(highest, height);
    }
    this.box = new Box3(new Vector3(0, lowest, 0), new Vector3(size, highest, size));
    this.boundingSphere = this.box.getBoundingSphere(new Sphere());
    this.box.translate(this.position.set(address.x * size, 0, address.z * size));
    this.layers.enable(CASTS_FAR);
    this.fitDetail(0);
  }

  /** Lights the samples near the border, reading beyond it from the neighbours at this LOD where there are any. */
  shadeBorder(neighbour: (east: number, south: number) => GroundTile | undefined): void {
    const { width, heights } = this;
    const last = width - 1;
    const [west, east, north, south] = [neighbour(-1, 0), neighbour(1, 0), neighbour(0, -1), neighbour(0, 1)];
    const heightAt = (x: number, z: number): number => {
      if (x < 0) return west?.heights[z * width + x + last] ?? 2 * heightAt(0, z) - heightAt(-x, z);
      if (x > last) return east?.heights[z * width + x - last] ?? 2 * heightAt(last, z) - heightAt(2 * last - x, z);
      if (z < 0) return north?.heights[(z + last) * width + x] ?? 2 * heightAt(x, 0) - heightAt(x, -z);
      if (z > last) return south?.heights[(z - last) * width + x] ?? 2 * heightAt(x, last) - heightAt(x, 2 * last - z);
      return heights[z * width + x];
    };
    const pixels = this.relief.image.data as Uint8Array;
    for (const band of [
      [0, RELIEF_REACH],
      [width - RELIEF_REACH, width],
    ]) {
      writeRelief(heightAt, this.spacing, width, band, [0, width], pixels);
      writeRelief(heightAt, this.spacing, width, [0, width], band, pixels);
    }
    this.relief.needsUpdate = true;
  }

  /** Moves on from the ground that it replaced. Returns whether that changed its shape. */
  advanceMorph(now: number): boolean {
    if (!this.morph) return false;
    const share = (now - (this.morph.since ??= now)) / MORPH_MILLISECONDS;
    this.material.uniforms.uMorph.value = MathUtils.smoothstep(share, 0, 1);
    if (share >= 1) this.morph = undefined;
    return true;
  }

  /**
   * Skips samples so that triangles are about `metres` wide. A mesh takes on the shape of the next coarser one before
   * it gives way to it. Returns whether the mesh changed.
   */
  fitDetail(metres: number): boolean {
    const most = this.hasHoles ? 0 : MOST_STRIDE_DOUBLINGS;
    const doublings = MathUtils.clamp(Math.log2(metres / this.spacing) + 0.5, 0, most);
    const stride = 2 ** Math.floor(doublings);
    this.material.uniforms.uCoarsening.value = MathUtils.smoothstep(doublings % 1, 0.4, 1);
    if (stride === this.stride) return false;
    this.material.uniforms.uStride.value = this.stride = stride;
    this.geometry = groundGeometry((this.width - 1) / stride);
    return true;
  }

  /** The height of the triangles that are drawn: of the ground alone, or with its water. */
  heightAt(x: number, z: number, withWater: boolean, stride = this.stride): number {
    const { width } = this;
    const grid = withWater ? this.surface : this.heights;
    const lastQuad = (width - 1) / stride - 1;
    const across = (x - this.position.x) / (this.spacing * stride);
    const down = (z - this.position.z) / (this.spacing * stride);
    const [column, row] = [Math.min(Math.floor(across), lastQuad), Math.min(Math.floor(down), lastQuad)];
    const [u, v] = [across - column, down - row];
    const at = stride * (row * width + column);
    const [northEast, southWest] = [grid[at + stride], grid[at + stride * width]];
    if (u + v <= 1) return grid[at] + (northEast - grid[at]) * u + (southWest - grid[at]) * v;
    const southEast = grid[at + stride * (width + 1)];
    return southEast + (southWest - southEast) * (1 - u) + (northEast - southEast) * (1 - v);
  }

  spaceAt({ x, y, z }: Vector3): Space | undefined {
    if (!this.rock) return undefined;
    const ground = this.heightAt(x, z, false);
    const space = this.rock.spaceAt(x - this.position.x, y, z - this.position.z, ground);
    const level = this.heightAt(x, z, true);
    if (space && level > ground && level < space.roof) space.water = Math.max(space.water, level);
    return space;
  }

  daylightAt(place: Vector3): number {
    if (!this.rock || (this.spaceAt(place)?.roof ?? Infinity) === Infinity) return 1;
    return this.rock.daylightAt(this.rock.cellAt(place.x - this.position.x, place.z - this.position.z), place.y) / 255;
  }

  canopyAt(x: number, z: number): number {
    const [column, row] = [x - this.position.x, z - this.position.z].map((metres) => Math.round(metres / this.spacing));
    return (this.colors?.[4 * (row * this.width + column) + 3] ?? 0) / 255;
  }

  release(): void {
    this.removeFromParent();
    this.material.dispose();
    this.material.caster.dispose();
    this.rockMesh?.geometry.dispose();
    this.rockMesh?.material.dispose();
    this.rockMesh?.material.caster.dispose();
    for (const texture of this.textures) texture.dispose();
  }
}
