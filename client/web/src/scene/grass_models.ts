// A tuft of each kind of cover, one metre high.
import type { Cover } from "terrane/v1/world_service_pb";
import { BufferGeometry, Float32BufferAttribute, Vector3 } from "three";

/** What a vertex is part of, as grass.frag.glsl tells them apart. */
const [BLADE, STALK, PETAL, FROND] = [0, 1, 2, 3];
const GOLDEN_ANGLE = 2.39996;

const scatter = (i: number): number => (Math.sin(12.9898 * i + 1) * 43758.5453) % 1;

/** Each vertex has its place on the middle of a strip, the way to its edge, and how far along and across it lies. */
class Tuft {
  private readonly middles: number[] = [];
  private readonly edges: number[] = [];
  private readonly parts: number[] = [];
  private readonly indices: number[] = [];

  /** `shape` gives the distance out, the height and the half-width at each share of the strip's length. */
  strip(part: number, root: Vector3, angle: number, segments: number, shape: (share: number) => number[]): void {
    const [east, south] = [Math.cos(angle), Math.sin(angle)];
    for (let segment = 0; segment <= segments; ++segment) {
      const [out, up, half] = shape(segment / segments);
      const first = this.middles.length / 3;
      for (const side of [-1, 1]) {
        this.middles.push(root.x + out * east, root.y + up, root.z + out * south);
        this.edges.push(-side * half * south, 0, side * half * east);
        this.parts.push(part, segment / segments, side);
      }
      if (segment < segments) this.indices.push(first, first + 1, first + 2, first + 1, first + 3, first + 2);
    }
  }

  blades(part: number, count: number, height: number): void {
    for (let i = 0; i < count; ++i) {
      const root = new Vector3().setFromCylindricalCoords(0.7 * Math.sqrt((i + 0.5) / count), GOLDEN_ANGLE * i, -0.1);
      const [length, bend] = [height * (0.65 + 0.45 * Math.abs(scatter(i))), 0.15 + 0.5 * Math.abs(scatter(i + 50))];
      this.strip(part, root, 9 * scatter(i + 99), 2, (share) => [
        bend * share * share,
        length * share * (1.3 - 0.3 * share),
        0.022 * (1 - share ** 3),
      ]);
    }
  }

  get geometry(): BufferGeometry {
    return new BufferGeometry()
      .setIndex(this.indices)
      .setAttribute("position", new Float32BufferAttribute(this.middles, 3))
      .setAttribute("aEdge", new Float32BufferAttribute(this.edges, 3))
      .setAttribute("aPart", new Float32BufferAttribute(this.parts, 3));
  }
}

function flowers(tuft: Tuft): void {
  tuft.blades(STALK, 3, 0.7);
  for (let i = 0; i < 3; ++i) {
    const root = new Vector3().setFromCylindricalCoords(0.3 + 0.25 * i, GOLDEN_ANGLE * i, 0);
    const height = 1.15 + 0.2 * i;
    tuft.strip(STALK, root, i, 1, (share) => [0.12 * share, height * share, 0.012]);
    const head = root.clone().add(new Vector3(0.12 * Math.cos(i), height, 0.12 * Math.sin(i)));
    for (const turn of [0, 2.1])
      tuft.strip(PETAL, head, i + turn, 1, (share) => [0.15 * (share - 0.5), 0.12 * (share - 0.5), 0.095]);
  }
}

function fern(tuft: Tuft): void {
  for (let i = 0; i < 7; ++i) {
    const [reach, height] = [0.75 + 0.25 * scatter(i), 0.8 + 0.2 * scatter(i + 9)];
    tuft.strip(FROND, new Vector3(), GOLDEN_ANGLE * i, 4, (share) => [
      reach * share * (0.4 + 0.6 * share),
      height * share * (2.6 - 1.9 * share),
      0.19 * Math.sin(Math.PI * share ** 1.2) + 0.005,
    ]);
  }
}

/** Recipes do not say what a cover looks like, so its name and colour have to. */
export function tuftOf({ name, color }: Cover): BufferGeometry {
  const tuft = new Tuft();
  const { red, green, blue } = color!;
  const isBright = blue >= green || red > 1.4 * green || red > 200;
  if (/fern|bracken/i.test(name)) fern(tuft);
  else if (/flower|dais|popp|blossom|bloom/i.test(name) || (isBright && !/grass|reed|sedge|wheat/i.test(name)))
    flowers(tuft);
  else tuft.blades(BLADE, 16, 1);
  return tuft.geometry;
}
