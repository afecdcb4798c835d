using System;
using System.Collections.Generic;

namespace Terrane
{
    /// <summary>Some heights lie strictly between these.</summary>
    internal struct HeightSpan
    {
        public static readonly HeightSpan Empty = new HeightSpan { Low = 1e30f, High = -1e30f };

        public float Low;
        public float High;

        /// <summary>A NaN changes nothing.</summary>
        public void Widen(float low, float high)
        {
            if (low < Low) Low = low;
            if (high > High) High = high;
        }
    }

    /// <summary>The heights in square blocks of 4, 16 and 64 cells, each level row by row, and in a whole
    /// tile.</summary>
    internal sealed class HeightPyramid
    {
        public readonly HeightSpan[][] Levels = new HeightSpan[3][];
        public HeightSpan Whole = HeightSpan.Empty;
        private readonly int cells;

        public HeightPyramid(int cells)
        {
            this.cells = cells;
            for (int level = 0; level < Levels.Length; ++level)
            {
                Levels[level] = new HeightSpan[Across(level) * Across(level)];
                for (int i = 0; i < Levels[level].Length; ++i) Levels[level][i] = HeightSpan.Empty;
            }
        }

        public static int Shift(int level) => 2 * level + 2;

        public int Across(int level) => ((cells - 1) >> Shift(level)) + 1;

        /// <summary>Widens one block, and those that hold it.</summary>
        public void Widen(int level, int x, int z, float low, float high)
        {
            for (; level < Levels.Length; ++level, x /= 4, z /= 4)
                Levels[level][z * Across(level) + x].Widen(low, high);
            Whole.Widen(low, high);
        }
    }

    /// <summary>All that rays can hit over a tile, with the bounds of core/ray/ray_index.cc.</summary>
    internal sealed class RaysTile
    {
        public const int Hole = 128;
        public const int ShapeLevel = 1;
        private const float Room = 1f / 128;
        private const long MostEntries = 1 << 26;

        public readonly int Cells;
        public readonly double CellSize;
        public readonly float[] Heights;
        public readonly byte[] Marks;
        /// <summary>Null if it has no water, as are WaterBounds.</summary>
        public readonly float[] Levels;
        public readonly RaySolid[] Solids;
        public readonly RaySlab[] Slabs;
        public readonly HeightPyramid GroundBounds;
        public readonly HeightPyramid WaterBounds;
        public readonly HeightPyramid ShapeBounds;
        /// <summary>Of each block of ShapeLevel, or null for none. Slabs are numbered after solids.</summary>
        public readonly List<int>[] Shapes;
        public readonly Volume Volume;
        /// <summary>Null if the volume is empty, as are Faces.</summary>
        public readonly HeightPyramid VolumeBounds;
        /// <summary>Of each block of level 0, or null for none. Pools are numbered after triangles.</summary>
        public readonly List<int>[] Faces;

        public RaysTile(int cells, double cellSize, float[] heights, byte[] marks, float[] levels, RaySolid[] solids,
                        RaySlab[] slabs, Volume volume)
        {
            Cells = cells;
            CellSize = cellSize;
            Heights = heights;
            Marks = marks;
            Levels = levels;
            Solids = solids;
            Slabs = slabs;
            Volume = volume;
            if (CountEntries() > MostEntries) throw TerraneException.Broken("a rays tile with too many wide shapes");
            GroundBounds = BoundsOf(heights);
            WaterBounds = levels == null ? null : BoundsOf(levels);
            ShapeBounds = new HeightPyramid(cells);
            Shapes = new List<int>[ShapeBounds.Levels[ShapeLevel].Length];
            for (int i = 0; i < solids.Length; ++i) List(i, solids[i].Extent(), !solids[i].Raised);
            for (int i = 0; i < slabs.Length; ++i) List(solids.Length + i, slabs[i].Extent(), false);
            if (volume.Triangles + volume.PoolCells.Length == 0) return;
            VolumeBounds = new HeightPyramid(cells);
            Faces = new List<int>[VolumeBounds.Levels[0].Length];
            for (int i = 0; i < volume.Triangles; ++i)
            {
                ShapeExtent extent = volume.Extent(i);
                for (int z = BlockAt(extent.North, 0); z <= BlockAt(extent.South, 0); ++z)
                {
                    for (int x = BlockAt(extent.West, 0); x <= BlockAt(extent.East, 0); ++x)
                        ListFace(i, x, z, extent.Span.Low, extent.Span.High);
                }
            }
            for (int i = 0; i < volume.PoolCells.Length; ++i)
            {
                var cell = (int)volume.PoolCells[i];
                ListFace(volume.Triangles + i, cell % cells / 4, cell / cells / 4, volume.PoolLevels[i],
                         volume.PoolLevels[i]);
            }
        }

        public bool IsHole(int x, int z) => Marks[z * (Cells + 1) + x] >= Hole
            || Array.BinarySearch(Volume.Holes, (uint)(z *Cells + x)) >= 0;

        /// <summary>A shape is listed in each block that it lies over, so a few bytes could ask for
        /// gigabytes.</summary>
        private long CountEntries()
        {
            long entries = 0;
            foreach (RaySolid solid in Solids) entries += BlocksUnder(solid.Extent(), ShapeLevel);
            foreach (RaySlab slab in Slabs) entries += BlocksUnder(slab.Extent(), ShapeLevel);
            for (int i = 0; i < Volume.Triangles; ++i) entries += BlocksUnder(Volume.Extent(i), 0);
            return entries;
        }

        private long BlocksUnder(ShapeExtent extent, int level) => BlocksBetween(extent.West, extent.East, level) *
            BlocksBetween(extent.North, extent.South, level);

        private long BlocksBetween(double from, double to,
                                   int level) => Math.Max(BlockAt(to + Room, level) - BlockAt(from - Room, level) + 1,
                                                          0);

        private void ListFace(int face, int x, int z, float low, float high)
        {
            int block = z * VolumeBounds.Across(0) + x;
            (Faces[block] ?? (Faces[block] = new List<int>())).Add(face);
            VolumeBounds.Widen(0, x, z, (float)(low - Room), (float)(high + Room));
        }

        private HeightPyramid BoundsOf(float[] sheet)
        {
            var pyramid = new HeightPyramid(Cells);
            for (int z = 0; z < Cells / 4; ++z)
            {
                for (int x = 0; x < Cells / 4; ++x)
                {
                    HeightSpan span = HeightSpan.Empty;
                    for (int i = 0; i < 25; ++i)
                    {
                        float height = sheet[(4 * z + i / 5) * (Cells + 1) + 4 * x + i % 5];
                        span.Widen(height, height);
                    }
                    pyramid.Widen(0, x, z, (float)(span.Low - Room), (float)(span.High + Room));
                }
            }
            return pyramid;
        }

        private int BlockAt(double metres, int level = ShapeLevel) =>
            (metres > 0 ? (int)Math.Min(metres / CellSize, Cells - 1) : 0) >> HeightPyramid.Shift(level);

        private void List(int shape, ShapeExtent extent, bool grounded)
        {
            for (int z = BlockAt(extent.North - Room); z <= BlockAt(extent.South + Room); ++z)
            {
                for (int x = BlockAt(extent.West - Room); x <= BlockAt(extent.East + Room); ++x)
                {
                    int block = z * ShapeBounds.Across(ShapeLevel) + x;
                    (Shapes[block] ?? (Shapes[block] = new List<int>())).Add(shape);
                    var low = (float)(extent.Span.Low - Room);
                    if (grounded) low = Math.Min(low, GroundBounds.Levels[ShapeLevel][block].Low);
                    ShapeBounds.Widen(ShapeLevel, x, z, low, (float)(extent.Span.High + Room));
                }
            }
        }
    }
}
