import {
  BufferGeometry,
  Color,
  Float32BufferAttribute,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
} from "three";
import { type Tile, tileSize } from "../api/tiles";

// The sizes of Detour's structures, with 32-bit references. core/tile/detour_format.h has their fields.
const [HEADER, VERTEX, POLYGON, LINK, DETAIL_MESH, TRIANGLE] = [100, 12, 32, 12, 12, 4];
const ABOVE_GROUND = 0.35;

export const areaColor = (area: number): Color => new Color().setHSL(0.53 + 0.19 * area, 0.9, 0.5);

interface Drawing {
  triangles: number[];
  colors: number[];
  outlines: number[];
}

function drawDetourTile(bytes: Uint8Array, drawing: Drawing): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [polygonCount, vertexCount, linkCount, detailCount, detailVertexCount] = [24, 28, 32, 36, 40].map((at) =>
    view.getInt32(at, true),
  );
  const polygons = HEADER + VERTEX * vertexCount;
  const details = polygons + POLYGON * polygonCount + LINK * linkCount;
  const detailVertices = details + DETAIL_MESH * detailCount;
  const detailTriangles = detailVertices + VERTEX * detailVertexCount;
  for (let index = 0; index < polygonCount; ++index) {
    const [polygon, detail] = [polygons + POLYGON * index, details + DETAIL_MESH * index];
    const cornerCount = bytes[polygon + 30];
    const color = areaColor(bytes[polygon + 31] & 63).toArray();
    const pointOf = (corner: number): number[] => {
      const at =
        corner < cornerCount
          ? HEADER + VERTEX * view.getUint16(polygon + 4 + 2 * corner, true)
          : detailVertices + VERTEX * (view.getUint32(detail, true) + corner - cornerCount);
      return [0, 4, 8].map((offset) => view.getFloat32(at + offset, true));
    };
    for (let i = 0; i < bytes[detail + 9]; ++i) {
      const triangle = detailTriangles + TRIANGLE * (view.getUint32(detail + 4, true) + i);
      const points = [0, 1, 2].map((corner) => pointOf(bytes[triangle + corner]));
      points.forEach((point, edge) => {
        drawing.triangles.push(...point);
        drawing.colors.push(...color);
        if (bytes[triangle + 3] & (1 << (2 * edge))) drawing.outlines.push(...point, ...points[(edge + 1) % 3]);
      });
    }
  }
}

/** The navmesh, tinted by area type. */
export class NavMesh extends Group {
  private readonly drawn = new Map<Tile, (Mesh | LineSegments)[]>();
  private readonly fill = new MeshBasicMaterial({
    vertexColors: true,
    transparent: true,
    opacity: 0.4,
    depthWrite: false,
  });
  private readonly line = new LineBasicMaterial({ color: 0x04263a, transparent: true, opacity: 0.7 });

  /** Takes nav tiles from feeds named "nav X Z" after their origin, and ignores the rest. */
  swap(dropped: Tile[], shown: Tile[]): void {
    for (const tile of dropped) {
      for (const object of this.drawn.get(tile) ?? []) object.removeFromParent().geometry.dispose();
      this.drawn.delete(tile);
    }
    for (const tile of shown) {
      if (tile.data.kind !== "nav") continue;
      const drawing: Drawing = { triangles: [], colors: [], outlines: [] };
      for (const bytes of tile.data.detourTiles) drawDetourTile(bytes, drawing);
      const geometryOf = (points: number[]): BufferGeometry =>
        new BufferGeometry().setAttribute("position", new Float32BufferAttribute(points, 3));
      const faces = geometryOf(drawing.triangles).setAttribute("color", new Float32BufferAttribute(drawing.colors, 3));
      const objects = [new Mesh(faces, this.fill), new LineSegments(geometryOf(drawing.outlines), this.line)];
      const [, x, z] = tile.feed.split(" ").map((index) => Number(index) * tileSize(tile.world, 0));
      for (const object of objects) object.position.set(x, ABOVE_GROUND, z);
      this.drawn.set(tile, objects);
      this.add(...objects);
    }
  }
}
