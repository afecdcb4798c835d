// What surfaces, bark and leaves look like from near: patterns that the GPU makes, and the recipe's own textures.
import type { Surface, World } from "terrane/v1/world_service_pb";
import {
  Color,
  DataArrayTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  Mesh,
  OrthographicCamera,
  PlaneGeometry,
  RepeatWrapping,
  ShaderMaterial,
  SRGBColorSpace,
  Vector4,
  WebGLArrayRenderTarget,
  type WebGLRenderer,
} from "three";
import { Code, hasCode } from "../api/calls";
import { fetchImage } from "../api/images";
import fragment from "./shaders/pattern.frag.glsl";
import vertex from "./shaders/pattern.vert.glsl";

/** Beyond this the ground has only its colour map. It is also in ground.frag.glsl. */
export const MATERIAL_DISTANCE = 700;
const SIDE = 512;
const MOST_SURFACES = 32;
const SAMPLING = {
  wrapS: RepeatWrapping,
  wrapT: RepeatWrapping,
  magFilter: LinearFilter,
  minFilter: LinearMipmapLinearFilter,
  generateMipmaps: true,
  anisotropy: 4,
} as const;

/** The first layers, with the words that suggest each. The last that fits a surface's name counts. */
const GROUND_PATTERNS = [
  { name: "soil", metres: 4, words: /soil|dirt|mud|earth|road|path|track|clay|pan/i },
  { name: "grass", metres: 4, words: /grass|meadow|moss|tundra|heath|turf|lawn/i },
  { name: "litter", metres: 4, words: /forest|lea[fv]|litter|wood/i },
  { name: "sand", metres: 4, words: /sand|beach|dune|ash/i },
  { name: "rock", metres: 8, words: /rock|cliff|stone|granite|basalt|crag|beds/i },
  { name: "gravel", metres: 4, words: /scree|gravel|rubble|pebble|talus|shingle/i },
  { name: "snow", metres: 8, words: /snow|\bice|glacier|salt/i },
];
const [SOIL, GRASS] = [0, 1];
const PATTERNS = [...GROUND_PATTERNS.map(({ name }) => name), "bark", "leaves", "needles"];

function patternOf({ name, texture, color }: Surface): number {
  const found = GROUND_PATTERNS.findLastIndex(({ words }) => words.test(`${name} ${texture}`));
  return found >= 0 ? found : color!.green > color!.red ? GRASS : SOIL;
}

interface Texture {
  sha256: string;
  pixels: Uint8ClampedArray;
}

/** Undefined if the recipe only names it, for an engine to look up. */
async function loadTexture(world: string, path: string, held?: Texture): Promise<Texture | undefined> {
  const image = await fetchImage(world, path, held?.sha256).catch((error) => {
    if (!hasCode(error, Code.notFound)) throw error;
  });
  if (!image || image.sha256 === held?.sha256) return image ? held : undefined;
  const options = {
    resizeWidth: SIDE,
    resizeHeight: SIDE,
    resizeQuality: "high",
    colorSpaceConversion: "none",
  } as const;
  const bitmap = await createImageBitmap(image.file, options).catch(() => {
    throw new Error(`The browser cannot read the texture "${path}".`);
  });
  const canvas = new OffscreenCanvas(SIDE, SIDE).getContext("2d", { willReadFrequently: true })!;
  canvas.drawImage(bitmap, 0, 0);
  return { sha256: image.sha256, pixels: canvas.getImageData(0, 0, SIDE, SIDE).data };
}

function stacked(layers: Texture[]): DataArrayTexture {
  const side = layers.length > 0 ? SIDE : 1;
  const pixels = new Uint8Array(4 * side * side * Math.max(layers.length, 1));
  layers.forEach((layer, index) => pixels.set(layer.pixels, 4 * side * side * index));
  return Object.assign(new DataArrayTexture(pixels, side, side, Math.max(layers.length, 1)), SAMPLING, {
    needsUpdate: true,
  });
}

export class Materials {
  /** For each surface: its linear colour, and its pattern. */
  readonly looks = Array.from({ length: MOST_SURFACES }, () => new Vector4());
  /** For each surface: the metres of its pattern and of its textures, and their layers or -1. */
  readonly maps = Array.from({ length: MOST_SURFACES }, () => new Vector4(1, 1, -1, -1));
  private readonly patterns = new WebGLArrayRenderTarget(SIDE, SIDE, PATTERNS.length, { depthBuffer: false });
  readonly uniforms = {
    uPatterns: { value: Object.assign(this.patterns.texture, SAMPLING) },
    uTextures: { value: stacked([]) },
  };
  private hasPatterns = false;
  private textures = new Map<string, Texture>();
  private followed = "";

  constructor(private readonly onChange: () => void) {}

  /** Call it before each frame that needs the patterns. */
  prepare(renderer: WebGLRenderer): void {
    if (this.hasPatterns) return;
    const quad = new Mesh(new PlaneGeometry(2, 2), new ShaderMaterial());
    renderer.initRenderTarget(this.patterns);
    for (const [layer, PATTERN] of PATTERNS.entries()) {
      quad.material = new ShaderMaterial({ vertexShader: vertex, fragmentShader: fragment, defines: { PATTERN } });
      this.patterns.texture.generateMipmaps = layer === PATTERNS.length - 1;
      renderer.setRenderTarget(this.patterns, layer);
      renderer.render(quad, new OrthographicCamera(-1, 1, 1, -1, -1, 1));
      quad.material.dispose();
    }
    renderer.setRenderTarget(null);
    this.hasPatterns = true;
  }

  /** For when the GPU has lost them. */
  forgetPatterns(): void {
    this.hasPatterns = false;
  }

  /** Takes up a world's surfaces. Any revision may have replaced a texture's file. */
  async follow(world: World, revision: string): Promise<void> {
    const paths = [...new Set(world.surfaces.flatMap(({ texture, normalTexture }) => [texture, normalTexture]))].filter(
      (path) => /\.(png|jpe?g|webp)$/i.test(path),
    );
    const wanted = JSON.stringify([world.surfaces, paths.length > 0 && [world.name, revision]]);
    if (wanted === this.followed) return;
    this.followed = wanted;
    this.describe(world.surfaces);
    const loaded = await Promise.all(paths.map((path) => loadTexture(world.name, path, this.textures.get(path))));
    const found = paths.flatMap((path, index) => (loaded[index] ? [[path, loaded[index]] as const] : []));
    if (wanted !== this.followed) return;
    if (found.length === this.textures.size && found.every(([path, texture]) => this.textures.get(path) === texture))
      return;
    this.textures = new Map(found);
    this.uniforms.uTextures.value.dispose();
    this.uniforms.uTextures.value = stacked([...this.textures.values()]);
    this.describe(world.surfaces);
  }

  private describe(surfaces: Surface[]): void {
    const paths = [...this.textures.keys()];
    surfaces.forEach((surface, index) => {
      const { color, tiling, texture, normalTexture } = surface;
      const { r, g, b } = new Color().setRGB(color!.red / 255, color!.green / 255, color!.blue / 255, SRGBColorSpace);
      this.looks[index].set(r, g, b, patternOf(surface));
      this.maps[index].set(
        GROUND_PATTERNS[patternOf(surface)].metres,
        tiling,
        paths.indexOf(texture),
        paths.indexOf(normalTexture),
      );
    });
    this.onChange();
  }
}
