// Stand-ins for a game's own models, one metre high and one in radius. Detail runs from 0, far, to 2, near.
import { type Species, SpeciesKind } from "terrane/v1/world_service_pb";
import {
  BufferAttribute,
  BufferGeometry,
  CylinderGeometry,
  IcosahedronGeometry,
  OctahedronGeometry,
  PlaneGeometry,
  Quaternion,
  Vector3,
} from "three";
import { mergeGeometries, mergeVertices } from "three/examples/jsm/utils/BufferGeometryUtils.js";

export const [SOLID, WOOD, WALL, ROOF, MASONRY, BOARDS, PANE] = [1, 2, 3, 5, 6, 7, 8];
const [LEAVES, STONE, LEAF_CARD, NEEDLE_CARD] = [0, 4, 9, 10];
const GOLDEN_ANGLE = 2.39996;

/** The same number from -1 to 1 for the same place, so that faces stay joined. */
function wobble({ x, y, z }: Vector3): number {
  return Math.sin(Math.round(50 * x) * 12.9 + Math.round(50 * y) * 78.2 + Math.round(50 * z) * 37.7);
}

/** `shape` may move a vertex and turn its normal, and returns how open it is to the sky. */
function part(
  geometry: BufferGeometry,
  material: number,
  shape: (at: Vector3, normal: Vector3) => number,
): BufferGeometry {
  const { position, normal } = geometry.attributes;
  const finish = new BufferAttribute(new Float32Array(2 * position.count), 2);
  for (let i = 0; i < position.count; ++i) {
    const [at, facing] = [position, normal].map((values) => new Vector3().fromBufferAttribute(values, i));
    finish.setXY(i, shape(at, facing), material);
    position.setXYZ(i, at.x, at.y, at.z);
    normal.setXYZ(i, ...facing.normalize().toArray());
  }
  const zeros = (size: number): BufferAttribute => new BufferAttribute(new Float32Array(size * position.count), size);
  return mergeVertices(
    geometry.setAttribute("uv", zeros(2)).setAttribute("aOffset", zeros(3)).setAttribute("aFinish", finish),
  );
}

/**
 * A picture of foliage, from `root` along `along` and `across` to each side. Those two are in radii whichever way they
 * point, so that it keeps its shape on a plant of any height.
 */
function card(
  material: number,
  root: Vector3,
  along: Vector3,
  across: Vector3,
  facing: Vector3,
  open: number[],
): BufferGeometry {
  const geometry = new PlaneGeometry();
  const { position, normal, uv } = geometry.attributes;
  const [offsets, finish] = [3, 2].map((size) => new BufferAttribute(new Float32Array(4 * size), size));
  for (let i = 0; i < 4; ++i) {
    position.setXYZ(i, ...root.toArray());
    normal.setXYZ(i, ...facing.normalize().toArray());
    offsets.setXYZ(
      i,
      ...along
        .clone()
        .multiplyScalar(uv.getX(i))
        .addScaledVector(across, 2 * uv.getY(i) - 1)
        .toArray(),
    );
    finish.setXY(i, open[uv.getX(i)], material);
  }
  return geometry.setAttribute("aOffset", offsets).setAttribute("aFinish", finish);
}

/** A branch between two points of the model. */
function limb(from: Vector3, to: Vector3, radius: number, sides = 4): BufferGeometry {
  return part(new CylinderGeometry(0.3, 1, 1, sides, 1, true), WOOD, (at) => {
    const middle = from.clone().lerp(to, at.y + 0.5);
    at.setY(0).multiplyScalar(radius).add(middle);
    return 0.6;
  });
}

/** Sprays of leaves all through the same egg as `crown`'s, which lean every way. */
function sprays(bottom: number, count: number, size: number): BufferGeometry[] {
  return Array.from({ length: count }, (_, i) => {
    const rise = 1 - (2 * i + 1) / count;
    const outward = new Vector3().setFromCylindricalCoords(Math.sqrt(1 - rise * rise), GOLDEN_ANGLE * i, rise);
    const lobes =
      0.14 * Math.sin(5 * outward.x + 1) * Math.sin(6 * outward.y) + 0.1 * Math.sin(5 * outward.z + 3 * outward.y);
    const depth = (i % 4 === 0 ? 0.45 : 0.78) + lobes + 0.08 * wobble(outward);
    const root = outward.clone().multiplyScalar(depth);
    const open = Math.min(1, 0.38 + 0.5 * depth + 0.25 * root.y);
    root.y = bottom + ((1 - bottom) / 2) * (1 + 1.1 * root.y);
    const lean = new Vector3(Math.sin(7 * i), 0.5 + Math.sin(11 * i), Math.sin(13 * i))
      .multiplyScalar(0.6)
      .add(outward);
    const turn = new Quaternion().setFromUnitVectors(new Vector3(0, 0, 1), lean.normalize());
    const [along, across] = [i, i + Math.PI / 2].map((angle) =>
      new Vector3(Math.cos(angle), Math.sin(angle), 0).applyQuaternion(turn),
    );
    const geometry = card(
      LEAF_CARD,
      root,
      along.multiplyScalar(size),
      across.multiplyScalar(size / 2),
      outward.setY(outward.y + 0.35),
      [open, open],
    );
    const { aOffset } = geometry.attributes;
    for (let at = 0; at < aOffset.array.length; ++at) aOffset.array[at] -= along.getComponent(at % 3) / 2;
    return geometry;
  });
}

function broadleaf(detail: number): BufferGeometry[] {
  if (detail < 2) return trunk(0.1, 0.6, detail).concat(crown(0.36, detail));
  const limbs = Array.from({ length: 7 }, (_, i) =>
    limb(
      new Vector3(0, 0.27 + 0.045 * i, 0),
      new Vector3().setFromCylindricalCoords(0.75 - 0.07 * i, GOLDEN_ANGLE * i, 0.52 + 0.06 * i),
      0.04,
    ),
  );
  return [...trunk(0.085, 0.62, 3), ...limbs, ...sprays(0.32, 108, 0.82)];
}

/** Whorls of drooping boughs, each a card that lies and one that hangs. */
function boughs(): BufferGeometry[] {
  const count = 84;
  return Array.from({ length: count }, (_, i) => {
    const share = i / count;
    const outward = new Vector3().setFromCylindricalCoords(1, GOLDEN_ANGLE * i, 0);
    const length = (1.22 * (1 - share) ** 0.9 + 0.1) * (1 + 0.14 * Math.sin(17 * i));
    const [root, along] = [
      new Vector3(0, 0.2 + 0.8 * share, 0),
      outward
        .clone()
        .setY(0.75 * share - 0.55)
        .multiplyScalar(length),
    ];
    const side = new Vector3(outward.z, 0.3 * Math.sin(5 * i), -outward.x).multiplyScalar(0.42 * length);
    const hanging = new Vector3(0, 0.1 + 0.3 * length, 0);
    const open = [0.35 + 0.35 * share, 0.85 + 0.15 * share];
    return [side, hanging].map((across) => card(NEEDLE_CARD, root, along, across, outward.clone().setY(0.7), open));
  }).flat();
}

function trunk(radius: number, height: number, detail: number): BufferGeometry[] {
  const cylinder = new CylinderGeometry(0.6 * radius, radius, height + 0.1, 2 * detail + 1, 1, true);
  return detail === 0 ? [] : [part(cylinder.translate(0, height / 2 - 0.05, 0), WOOD, () => 0.8)];
}

/** Clumps of leaves around an egg that runs from `bottom` to the top. */
function crown(bottom: number, detail: number): BufferGeometry[] {
  const clumps = [1, 4][detail];
  const half = (1 - bottom) / 2;
  return Array.from({ length: clumps }, (_, i) => {
    const rise = 1 - (2 * i + 1) / clumps;
    const center = new Vector3().setFromCylindricalCoords(Math.sqrt(1 - rise * rise), GOLDEN_ANGLE * i, rise);
    center.multiplyScalar([0, 0.48][detail] * (1 + 0.2 * wobble(center)));
    return part(detail === 0 ? new OctahedronGeometry() : new IcosahedronGeometry(), LEAVES, (at, normal) => {
      normal.copy(at).multiplyScalar(0.7).add(center);
      at.multiplyScalar([1.2, 0.76][detail] * (1 + 0.14 * wobble(at.clone().add(center)))).add(center);
      const open = Math.min(1, 0.3 + 0.36 * at.length() + 0.33 * at.y);
      at.y = bottom + half * (1 + (detail === 0 ? 0.8 : 0.92) * at.y);
      return Math.max(open, 0.2);
    });
  });
}

function conifer(detail: number): BufferGeometry[] {
  if (detail === 2)
    return [
      limb(new Vector3(0, -0.03, 0), new Vector3(0, 0.6, 0), 0.1, 7),
      limb(new Vector3(0, 0.6, 0), new Vector3(0, 1, 0), 0.03),
      ...boughs(),
    ];
  const tiers = [1, 4][detail];
  return trunk(0.1, 0.3, detail).concat(
    Array.from({ length: tiers }, (_, tier) => {
      const base = 0.12 + (0.8 * tier) / tiers;
      const height = Math.min(1 - base, 1.9 / tiers);
      const cone = new CylinderGeometry(0, 1.12 * (1 - base), height, [5, 7][detail], 1, true);
      return part(cone.rotateY(GOLDEN_ANGLE * tier).translate(0, base + height / 2, 0), LEAVES, (at, normal) => {
        const isTip = at.y > base + height / 2;
        normal
          .setY(0)
          .normalize()
          .setY(isTip ? 1.2 : 0.55);
        const reach = 1 + 0.11 * detail * wobble(at);
        if (!isTip) at.set(at.x * reach, at.y - 0.1 * (reach - 1), at.z * reach);
        return (0.45 + 0.55 * at.y) * (isTip && tier < tiers - 1 ? 0.55 : 1);
      });
    }),
  );
}

function palm(detail: number): BufferGeometry[] {
  const fronds = [5, 8, 13][detail];
  return trunk(0.08, 0.9, Math.max(detail, 1)).concat(
    Array.from({ length: fronds }, (_, frond) =>
      part(new PlaneGeometry(1, 1, 2 + detail, 1), LEAVES, (at, normal) => {
        const along = at.x + 0.5;
        const rise = (0.2 + 0.05 * (frond % 4)) * along - 0.3 * along * along;
        at.set(1.15 * along, 0.9 + rise, at.y * (0.06 + 0.34 * Math.sin(Math.PI * along)));
        at.applyAxisAngle(normal.set(0, 1, 0), GOLDEN_ANGLE * frond);
        return 0.65 + 0.35 * along;
      }),
    ),
  );
}

function cactus(detail: number): BufferGeometry[] {
  const limbs = [
    [0.38, 1.1, 0, 0.45],
    [0.26, 0.38, 0.85, 0.6],
    [0.26, 0.3, -0.85, 0.52],
  ];
  const cylinders = limbs.map(([radius, height, x, y]) =>
    new CylinderGeometry(0.8 * radius, radius, height, 6).translate(x, y, 0),
  );
  cylinders.push(
    new CylinderGeometry(0.04, 0.04, 1.9, 4)
      .scale(1, 1, 5)
      .rotateZ(Math.PI / 2)
      .translate(0, 0.42, 0),
  );
  return cylinders.slice(0, detail === 0 ? 1 : undefined).map((arm) => part(arm, SOLID, () => 0.9));
}

function rock(detail: number): BufferGeometry[] {
  const lump = part(detail === 0 ? new OctahedronGeometry() : new IcosahedronGeometry(1, detail - 1), STONE, (at) => {
    at.multiplyScalar(1 + 0.2 * wobble(at)).setY(0.25 + 0.7 * at.y);
    return 0.65 + 0.35 * at.y;
  }).toNonIndexed();
  lump.computeVertexNormals();
  return [mergeVertices(lump)];
}

const SHAPES = {
  conifer,
  palm,
  cactus,
  rock,
  broadleaf,
  bush: (detail: number) => (detail === 2 ? sprays(-0.15, 36, 1.2) : crown(-0.2, detail)),
};

export type Shape = keyof typeof SHAPES;

/** Recipes do not say what a tree looks like, so its name and proportions have to. */
export function shapeOf({ kind, name, crown, height }: Species): Shape {
  if (kind === SpeciesKind.ROCK || kind === SpeciesKind.RESOURCE) return "rock";
  if (/palm|tree.fern/i.test(name)) return "palm";
  if (/cact/i.test(name)) return "cactus";
  if (kind === SpeciesKind.BUSH) return "bush";
  return /pine|spruce|fir|larch|cedar|conifer/i.test(name) || crown < 0.16 * height ? "conifer" : "broadleaf";
}

const models = new Map<string, BufferGeometry>();

/** Its `userData.shadowIndices` says how many of its first indices cast its shadow. */
export function plantModel(shape: Shape, detail: number): BufferGeometry {
  const name = shape + detail;
  if (!models.has(name)) {
    const parts = SHAPES[shape](detail);
    // Cards lie dozens deep. A third of them cost less to cast, and let some sun through.
    const unseen = parts.filter(({ attributes }, index) => attributes.aFinish.getY(0) >= LEAF_CARD && index % 3 > 0);
    const model = mergeGeometries([...parts.filter((one) => !unseen.includes(one)), ...unseen])!;
    model.userData.shadowIndices = model.index!.count - 6 * unseen.length;
    models.set(name, model);
  }
  return models.get(name)!;
}
