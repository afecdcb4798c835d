using System;
using System.Collections.Generic;
using System.Linq;

namespace Terrane
{
    /// <summary>What a Terrain cannot draw itself. Vertices are in metres east and north of its south-west corner,
    /// with the world's heights. Triangles run clockwise from outside, as Unity's do.</summary>
    public sealed class TerrainMesh
    {
        /// <summary>How many of its terrain's cells deep a skirt hangs.</summary>
        private const int SkirtCells = 16;

        public readonly List<Float3> Vertices = new List<Float3>();
        public readonly List<int> Triangles = new List<int>();

        /// <summary>Only rock has these. A colour is four bytes: sRGB, and how much daylight reaches it.</summary>
        public readonly List<Float3> Normals = new List<Float3>();
        public readonly List<byte> Colors = new List<byte>();

        /// <summary>The caves, arches and tunnels of a volume tile. They close the holes that it makes.</summary>
        public static TerrainMesh OfRock(Tile tile)
        {
            var mesh = new TerrainMesh();
            Volume volume = tile.Volume;
            var size = (float)tile.World.TileSize(tile.Address.Lod);
            mesh.Colors.AddRange(volume.Colors);
            for (int i = 0, at = 0; i < volume.Daylight.Length; ++i, at += 3)
            {
                float[] places = volume.Positions;
                mesh.Vertices.Add(new Float3(places[at], places[at + 1], size - places[at + 2]));
                mesh.Normals.Add(new Float3(volume.Normals[at], volume.Normals[at + 1], -volume.Normals[at + 2]));
                mesh.Colors[4 * i + 3] = volume.Daylight[i];
            }
            mesh.Triangles.AddRange(volume.Indices.Reverse().Select(index => (int)index));
            return mesh;
        }

        /// <summary>The water that stands in a volume tile's caves.</summary>
        public static TerrainMesh OfPools(Tile tile)
        {
            var mesh = new TerrainMesh();
            for (int i = 0; i < tile.Volume.PoolCells.Length; ++i)
            {
                int z = Math.DivRem((int)tile.Volume.PoolCells[i], tile.World.Cells, out int x);
                float level = tile.Volume.PoolLevels[i];
                mesh.AddQuad(Sample(tile, x, z + 1, level), Sample(tile, x, z, level), Sample(tile, x + 1, z, level),
                             Sample(tile, x + 1, z + 1, level));
            }
            return mesh;
        }

        /// <summary>The surface of a water tile, carried one cell under its shores.</summary>
        public static TerrainMesh OfWater(Tile water)
        {
            var mesh = new TerrainMesh();
            int cells = water.World.Cells;
            Func<int, int, float> level = (x, z) => water.Heights[z * (cells + 1) + x];
            for (int z = 0; z < cells; ++z)
            {
                for (int x = 0; x < cells;)
                {
                    float highest =
                        Higher(Higher(level(x, z), level(x + 1, z)), Higher(level(x, z + 1), level(x + 1, z + 1)));
                    int end = x + 1;
                    if (!float.IsNaN(highest))
                    {
                        Func<int, bool> isStill = at => level(at, z) == highest && level(at, z + 1) == highest;
                        while (end < cells && isStill(x) && isStill(end) && isStill(end + 1)) ++end;
                        Func<int, int, Float3> corner = (i, j) =>
                            Sample(water, i, j, float.IsNaN(level(i, j)) ? highest : level(i, j));
                        mesh.AddQuad(corner(x, z + 1), corner(x, z), corner(end, z), corner(end, z + 1));
                    }
                    x = end;
                }
            }
            return mesh;
        }

        /// <summary>The platforms and bridges of a features tile, each whole and closed.</summary>
        public static TerrainMesh OfSlabs(Tile features)
        {
            var mesh = new TerrainMesh();
            var size = (float)features.World.TileSize(features.Address.Lod);
            foreach (V1.Feature feature in features.Features)
            {
                float[] tops = feature.Slabs;
                for (int first = 0; first < tops.Length; first += 12)
                {
                    Func<int, float, Float3> at = (corner, drop) =>
                        new Float3(tops[first + corner % 4 * 3], tops[first + corner % 4 * 3 + 1] - drop,
                                   size - tops[first + corner % 4 * 3 + 2]);
                    float under = feature.Thickness;
                    mesh.AddQuad(at(0, 0), at(3, 0), at(2, 0), at(1, 0));
                    mesh.AddQuad(at(0, under), at(1, under), at(2, under), at(3, under));
                    for (int side = 0; side < 4; ++side)
                        mesh.AddQuad(at(side, 0), at(side + 1, 0), at(side + 1, under), at(side, under));
                }
            }
            return mesh;
        }

        /// <summary>Plain houses for the buildings of a terrain, of those species that a game has no model
        /// for.</summary>
        public static void OfBuildings(TerrainUpdate update, Predicate<Species> isWanted, out TerrainMesh walls,
                                       out TerrainMesh roofs)
        {
            walls = new TerrainMesh();
            roofs = new TerrainMesh();
            foreach (TerrainTree tree in update.Trees.Where(one => one.Source.Species < update.World.Species.Length))
            {
                Species species = update.World.Species[tree.Source.Species];
                if (species.Kind == V1.SpeciesKind.Building && species.FootprintX > 0 && isWanted(species))
                    AddHouse(tree, species, update.Size.X, walls, roofs);
            }
        }

        /// <summary>A curtain under each edge along which a terrain meets one of another LOD. Unity simplifies those
        /// apart, and the sky would show between them.</summary>
        public static TerrainMesh OfSkirts(Tile ground, float[] metres, IEnumerable<TileAddress> neighbours)
        {
            var mesh = new TerrainMesh();
            TileAddress own = ground.Address;
            TileAddress[] others = neighbours.Where(other => other.Lod != own.Lod).ToArray();
            int cells = ground.World.Cells;
            var depth = (float)(SkirtCells * ground.World.TileSize(own.Lod) / cells);
            // North, east, south and west, each from its left end as seen from inside.
            int[] startX = { 0, cells, cells, 0 }, startZ = { 0, 0, cells, cells }, alongX = { 1, 0, -1, 0 },
                  alongZ = { 0, 1, 0, -1 };
            for (int side = 0; side < 4; ++side)
            {
                var beyond = new TileAddress(own.X + alongZ[side], own.Z - alongX[side], own.Lod);
                if (!others.Any(beyond.Overlaps)) continue;
                Func<int, float, Float3> at = (step, drop) =>
                {
                    int x = startX[side] + step * alongX[side], z = startZ[side] + step * alongZ[side];
                    return Sample(ground, x, z, metres[z * (cells + 1) + x] - drop);
                };
                for (int step = 0; step < cells; ++step)
                    mesh.AddQuad(at(step + 1, 0), at(step, 0), at(step, depth), at(step + 1, depth));
            }
            return mesh;
        }

        /// <summary>Its ridge runs the long way.</summary>
        private static void AddHouse(TerrainTree tree, Species species, float size, TerrainMesh walls,
                                     TerrainMesh roofs)
        {
            const float footing = -1.5f;
            float length = Math.Max(species.FootprintX, species.FootprintZ) / 2;
            float span = Math.Min(species.FootprintX, species.FootprintZ) / 2;
            float ridge = species.Height, eaves = ridge - Math.Min(span, 0.48f * ridge), scale = tree.Source.Scale;
            for (int half = 0; half < 2; ++half)
            {
                double turn = tree.Rotation + Math.PI * (half + (species.FootprintX < species.FootprintZ ? 0.5 : 0));
                float cos = scale * (float)Math.Cos(turn), sin = scale * (float)Math.Sin(turn);
                Func<float, float, float, Float3> at = (x, y, z) =>
                    new Float3(size * tree.Position.X + x * cos + z * sin, tree.Source.Y + scale * y,
                               size * tree.Position.Z - x * sin + z * cos);
                walls.AddQuad(at(length, footing, span), at(length, eaves, span), at(-length, eaves, span),
                              at(-length, footing, span));
                foreach (float side in new[] { -span, 0 })
                {
                    walls.AddQuad(at(length, footing, side), at(length, side < 0 ? eaves : ridge, side),
                                  at(length, side < 0 ? ridge : eaves, side + span), at(length, footing, side + span));
                }
                roofs.AddQuad(at(length, eaves, span), at(length, ridge, 0), at(-length, ridge, 0),
                              at(-length, eaves, span));
            }
        }

        private static float Higher(float a, float b) => a > b || float.IsNaN(b)? a : b;

        private static Float3 Sample(Tile tile, int x, int z, float height)
        {
            double spacing = tile.World.TileSize(tile.Address.Lod) / tile.World.Cells;
            return new Float3((float)(x * spacing), height, (float)((tile.World.Cells - z) * spacing));
        }

        private void AddQuad(params Float3[] clockwise)
        {
            int first = Vertices.Count;
            Triangles.AddRange(new[] { first, first + 1, first + 2, first, first + 2, first + 3 });
            Vertices.AddRange(clockwise);
        }
    }
}
