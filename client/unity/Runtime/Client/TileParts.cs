using System;
using System.Collections.Generic;
using System.Linq;

namespace Terrane
{
    /// <summary>Joins the messages of one tile after another, trusting nothing in them.</summary>
    internal sealed class TileParts
    {
        /// <summary>One part's rows of a grid, in either of its forms.</summary>
        private struct Band<T>
        {
            public V1.Rows Rows;
            public T[] Plain;
            public byte[] Packed;
        }

        private readonly List<V1.GetTilesResponse> replies = new List<V1.GetTilesResponse>();

        /// <summary>No tile is under way.</summary>
        public bool IsEmpty => replies.Count == 0;

        /// <summary>Returns the tile if this is its last part.</summary>
        public Tile Add(V1.GetTilesResponse reply, WorldInfo world)
        {
            V1.TileHeader header = reply.Header;
            V1.TileHeader first = IsEmpty ? header : replies[0].Header;
            if (header.PartIndex != replies.Count || header.PartCount != first.PartCount || header.Key != first.Key)
                throw TerraneException.Broken("a tile's parts out of order");
            replies.Add(reply);
            if (replies.Count < header.PartCount) return null;
            var tile = new Tile {
                Kind = header.Kind, Address = TileAddress.Read(header.Address),
                Key = header.Key,   Unchanged = header.Unchanged,
                World = world,
            };
            if (replies[0].HasError)
                tile.Error = new TerraneException(replies[0].Error.Code, replies[0].Error.Message);
            else if (!tile.Unchanged)
                Fill(tile, world.Cells + 1);
            replies.Clear();
            return tile;
        }

        private static void Require(bool fits)
        {
            if (!fits) throw TerraneException.Broken("a tile whose parts do not fit together");
        }

        private static T[] Join<T>(IEnumerable<T[]> pieces)
        {
            List<T[]> all = pieces.ToList();
            if (all.Count == 1) return all[0];
            var whole = new T[all.Sum(piece => piece.Length)];
            for (int i = 0, filled = 0; i < all.Count; filled += all[i++].Length) all[i].CopyTo(whole, filled);
            return whole;
        }

        /// <summary>The bands of rows must follow each other, and cover the tile once.</summary>
        private static T[] JoinGrid<T>(IEnumerable<Band<T>> bands, int width, int channels,
                                       Func<byte[], int, T[]> unpack)
        {
            var pieces = new List<T[]>();
            int next = 0;
            foreach (Band<T> band in bands)
            {
                V1.Rows rows = band.Rows;
                Require(rows.Count >= 0 && rows.Count <= width - next);
                Require(rows.Count == 0 || (rows.First == next && rows.Width == width));
                T[] values = band.Packed.Length > 0 ? unpack(band.Packed, rows.Count) : band.Plain;
                Require(values.Length == rows.Count * width * channels);
                pieces.Add(values);
                next += rows.Count;
            }
            Require(next == width);
            return Join(pieces);
        }

        private static float[] JoinGrid(IEnumerable<Band<float>> bands, int width) =>
            JoinGrid(bands, width, 1, (packed, rows) => CompactFormat.Heights(packed, width, rows));

        private static byte[] JoinGrid(IEnumerable<Band<byte>> bands, int width, int channels = 1) =>
            JoinGrid(bands, width, channels, (packed, rows) => CompactFormat.Samples(packed, width, rows, channels));

        private static Band<T> BandOf<T>(V1.Rows rows, T[] plain,
                                         byte[] packed) => new Band<T> { Rows = rows, Plain = plain, Packed = packed };

        private static IEnumerable<Instance> InstancesOf(V1.VegetationPart part)
        {
            byte[] packed = part.PackedInstances;
            return packed.Length > 0 ? CompactFormat.Instances(packed) : part.Instances.Select(ReadInstance);
        }

        private static Instance ReadInstance(V1.Instance sent) => new Instance {
            Id = sent.Id,       Species = (int)sent.Species,
            X = sent.X,         Y = sent.Y,
            Z = sent.Z,         Yaw = sent.Yaw,
            Scale = sent.Scale, TiltX = sent.TiltX,
            TiltZ = sent.TiltZ, Variant = (int)sent.Variant,
            Tint = sent.Tint,   Raised = sent.Raised,
        };

        private static void FillWater(Tile tile, List<V1.WaterPart> parts, int width)
        {
            tile.Heights = JoinGrid(parts.Select(part => BandOf(part.Rows, part.Levels, part.PackedLevels)), width);
            tile.Depths = JoinGrid(parts.Select(part => BandOf(part.Rows, part.Depths, part.PackedDepths)), width);
            tile.FlowX = Array.ConvertAll(
                JoinGrid(parts.Select(part => BandOf(part.Rows, part.FlowX, part.PackedFlowX)), width), x => (sbyte)x);
            tile.FlowZ = Array.ConvertAll(
                JoinGrid(parts.Select(part => BandOf(part.Rows, part.FlowZ, part.PackedFlowZ)), width), z => (sbyte)z);
            tile.Rivers = Join(parts.Select(part => part.Rivers));
        }

        private static void FillRays(Tile tile, List<V1.RaysPart> parts, int width)
        {
            tile.Heights = JoinGrid(parts.Select(part => BandOf(part.Rows, part.Heights, part.PackedHeights)), width);
            bool hasWater = parts[0].Levels.Length + parts[0].PackedLevels.Length > 0;
            RaySlab[] slabs = parts.SelectMany(part => part.Slabs).Select(RaySlab.Read).ToArray();
            Require(width % 4 == 1 && parts[0].CellSize == tile.World.CellSize &&
                    slabs.All(slab => slab.Corners.Length == 12));
            tile.Rays = new RaysTile(
                width - 1, parts[0].CellSize, tile.Heights,
                JoinGrid(parts.Select(part => BandOf(part.Rows, part.Marks, part.PackedMarks)), width),
                hasWater ? JoinGrid(parts.Select(part => BandOf(part.Rows, part.Levels, part.PackedLevels)), width)
                         : null,
                parts.SelectMany(part => part.Solids).Select(RaySolid.Read).ToArray(), slabs,
                JoinVolume(parts.ConvertAll(part => part.Volume), width - 1, false));
        }

        /// <summary>Unless it is for drawing, it has only the arrays that a rays tile holds.</summary>
        private static Volume JoinVolume(List<V1.VolumePart> parts, int cells, bool forDrawing)
        {
            var volume = new Volume {
                Holes = Join(parts.Select(part => part.Holes)),
                Positions = Join(parts.Select(part => part.Positions)),
                Normals = Join(parts.Select(part => part.Normals)),
                Colors = Join(parts.Select(part => part.Colors)),
                Indices = Join(parts.Select(part => part.Indices)),
                Surfaces = Join(parts.Select(part => part.Surfaces)),
                Bare = Join(parts.Select(part => part.Bare)),
                Daylight = Join(parts.Select(part => part.Daylight)),
                PoolCells = Join(parts.Select(part => part.PoolCells)),
                PoolLevels = Join(parts.Select(part => part.PoolLevels)),
            };
            int vertices = volume.Surfaces.Length;
            int drawn = forDrawing ? vertices : 0;
            Require(volume.Positions.Length == 3 * vertices && volume.Indices.Length % 3 == 0 &&
                    volume.Indices.All(index => index < vertices));
            Require(volume.Normals.Length == 3 * drawn && volume.Colors.Length == 4 * drawn &&
                    volume.Bare.Length == drawn && volume.Daylight.Length == drawn);
            Require(volume.PoolCells.Length == volume.PoolLevels.Length &&
                    volume.Holes.Concat(volume.PoolCells).All(cell => cell < cells * cells));
            return volume;
        }

        private static void FillNav(Tile tile, List<V1.NavPart> parts)
        {
            List<byte[]> tiles = tile.DetourTiles = new List<byte[]>();
            bool cut = false;
            foreach (V1.NavPart part in parts)
            {
                IEnumerable<byte[]> unpacked = part.PackedDetourTiles.Select(piece => CompactFormat.Inflate(piece));
                foreach (byte[] piece in part.DetourTiles.Concat(unpacked))
                {
                    if (cut)
                        tiles[tiles.Count - 1] = Join(new[] { tiles[tiles.Count - 1], piece });
                    else
                        tiles.Add(piece);
                    cut = false;
                }
                cut = part.Continues && tiles.Count > 0;
            }
            Require(!cut);
        }

        private static void FillMesh(Tile tile, List<V1.MeshPart> parts)
        {
            int vertices =
                FillTriangles(tile, parts.Select(part => part.Positions), parts.Select(part => part.Indices));
            tile.Normals = Join(parts.Select(part => part.Normals));
            tile.Uvs = Join(parts.Select(part => part.Uvs));
            tile.Colors = Join(parts.Select(part => part.Colors));
            Require(tile.Normals.Length == 3 * vertices && tile.Uvs.Length == 2 * vertices &&
                    tile.Colors.Length == 4 * vertices);
        }

        private static void FillGeometry(Tile tile, List<V1.GeometryPart> parts)
        {
            FillTriangles(tile, parts.Select(part => part.Positions), parts.Select(part => part.Indices));
            tile.Areas = Join(parts.Select(part => part.Areas));
            tile.Obstacles = Join(parts.Select(part => part.Obstacles));
            Require(tile.Areas.Length == 0 || 3 * tile.Areas.Length == tile.Indices.Length);
        }

        /// <summary>Returns the number of vertices.</summary>
        private static int FillTriangles(Tile tile, IEnumerable<float[]> positions, IEnumerable<uint[]> indices)
        {
            tile.Positions = Join(positions);
            tile.Indices = Join(indices);
            int vertices = tile.Positions.Length / 3;
            Require(tile.Positions.Length % 3 == 0 && tile.Indices.Length % 3 == 0 &&
                    tile.Indices.All(index => index < vertices));
            return vertices;
        }

        private List<TPart> Parts<TPart>(Converter<V1.GetTilesResponse, TPart> partOf) => replies.ConvertAll(partOf);

        private void Fill(Tile tile, int width)
        {
            switch (tile.Kind)
            {
            case TileKind.Height:
                tile.Heights = JoinGrid(
                    Parts(reply => reply.Height).Select(part => BandOf(part.Rows, part.Heights, part.PackedHeights)),
                    width);
                break;
            case TileKind.Splat:
                tile.Samples = JoinGrid(
                    Parts(reply => reply.Splat).Select(part => BandOf(part.Rows, part.Weights, part.PackedWeights)),
                    width, tile.World.Surfaces.Length);
                break;
            case TileKind.Mask:
            case TileKind.Cover:
                tile.Samples = JoinGrid(Parts(reply => tile.Kind == TileKind.Mask ? reply.Mask : reply.Cover)
                                            .Select(part => BandOf(part.Rows, part.Values, part.PackedValues)),
                                        width);
                break;
            case TileKind.Control:
            case TileKind.Color:
                tile.Samples = JoinGrid(Parts(reply => tile.Kind == TileKind.Color ? reply.Color : reply.Control)
                                            .Select(part => BandOf(part.Rows, part.Pixels, part.PackedPixels)),
                                        width, 4);
                break;
            case TileKind.Vegetation:
                tile.Instances = replies.SelectMany(reply => InstancesOf(reply.Vegetation)).ToArray();
                break;
            case TileKind.Water:
                FillWater(tile, Parts(reply => reply.Water), width);
                break;
            case TileKind.Features:
                tile.Features = Join(replies.Select(reply => reply.Features.Features));
                Require(tile.Features.All(feature => feature.Line.Length % 3 == 0 && feature.Slabs.Length % 12 == 0));
                break;
            case TileKind.Rays:
                FillRays(tile, Parts(reply => reply.Rays), width);
                break;
            case TileKind.Volume:
                tile.Volume = JoinVolume(Parts(reply => reply.Volume), width - 1, true);
                break;
            case TileKind.Nav:
                FillNav(tile, Parts(reply => reply.Nav));
                break;
            case TileKind.Mesh:
                FillMesh(tile, Parts(reply => reply.Mesh));
                break;
            case TileKind.Collision:
            case TileKind.NavGeometry:
                FillGeometry(tile,
                             Parts(reply => tile.Kind == TileKind.Collision ? reply.Collision : reply.NavGeometry));
                break;
            default:
                throw TerraneException.Broken("an unknown kind of tile");
            }
        }
    }
}
