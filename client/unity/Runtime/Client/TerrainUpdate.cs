using System.Linq;

namespace Terrane
{
    /// <summary>A village, a town or a single site.</summary>
    public struct TerrainSettlement
    {
        public ulong Id;
        public string Name;
        /// <summary>The name of its table in the recipe.</summary>
        public string Type;
        /// <summary>Its centre, measured as a TerrainMesh's vertices are.</summary>
        public Float3 Position;

        public static TerrainSettlement[] In(Tile features)
        {
            var size = (float)features.World.TileSize(features.Address.Lod);
            return features.Features.Where(one => one.Kind == V1.FeatureKind.Settlement && one.Line.Length == 3)
                .Select(one => new TerrainSettlement { Id = one.Id, Name = one.Name, Type = one.Type,
                                                       Position =
                                                           new Float3(one.Line[0], one.Line[1], size - one.Line[2]) })
                .ToArray();
        }
    }

    /// <summary>What to put in one Terrain. An array that is null has not changed.</summary>
    public sealed class TerrainUpdate
    {
        public TileAddress Address;
        public WorldInfo World;
        /// <summary>If it is not that of the last update, the Terrain moves to PositionIn.</summary>
        public HeightRange Range;
        /// <summary>The terrain is to go, and nothing else is set but its address.</summary>
        public bool Removed;

        public float[,] Heights;
        public float[,,] Alphamaps;
        /// <summary>The index in World.Surfaces of each layer of the alphamaps.</summary>
        public int[] Surfaces;
        public bool[,] Holes;
        public TerrainTree[] Trees;
        /// <summary>One for each of World.Covers, and null where that is not loaded.</summary>
        public int[][,] Details;
        public TerrainMesh Water;
        /// <summary>Its platforms and bridges.</summary>
        public TerrainMesh Slabs;
        public TerrainSettlement[] Settlements;
        public TerrainMesh Skirts;
        /// <summary>Its caves, arches and tunnels, and the water in them.</summary>
        public TerrainMesh Rock;
        public TerrainMesh Pools;

        /// <summary>For TerrainData.size.</summary>
        public Float3 Size =>
            new Float3((float)World.TileSize(Address.Lod), Range.Span, (float)World.TileSize(Address.Lod));

        /// <summary>For the Terrain's transform: its south-west corner, at the bottom of the range.</summary>
        public Float3 PositionIn(SceneOrigin origin) =>
            origin.ToScene(World.CornerOf(new TileAddress(Address.X, Address.Z + 1, Address.Lod)), Range.Lowest);
    }
}
