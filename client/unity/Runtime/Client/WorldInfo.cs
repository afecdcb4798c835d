using System;

namespace Terrane
{
    /// <summary>Red, green and blue from 0 to 1: sRGB for paint, and linear for light.</summary>
    public struct Rgb
    {
        public float Red;
        public float Green;
        public float Blue;

        internal static Rgb Read(V1.Color paint) => new Rgb { Red = paint.Red / 255f, Green = paint.Green / 255f,
                                                              Blue = paint.Blue / 255f };

        internal static Rgb Read(V1.Light light) => new Rgb { Red = light.Red, Green = light.Green, Blue = light.Blue };
    }

    public sealed class Surface
    {
        public string Name;
        public Rgb Color;
        public string Texture;
        public string NormalTexture;
        public float Tiling;
        public float Roughness;
        public float Metallic;

        internal static Surface Read(V1.Surface sent) => new Surface {
            Name = sent.Name,         Color = Rgb.Read(sent.Color),
            Texture = sent.Texture,   NormalTexture = sent.NormalTexture,
            Tiling = sent.Tiling,     Roughness = sent.Roughness,
            Metallic = sent.Metallic,
        };
    }

    public sealed class Species
    {
        public string Name;
        public Rgb Color;
        public Rgb Tint;
        /// <summary>Of the solid trunk at scale 1. 0 blocks nothing.</summary>
        public float Radius;
        public float Height;
        /// <summary>The extents of a solid box that takes the trunk's place. 0 for none.</summary>
        public float FootprintX;
        public float FootprintZ;
        public int Variants;
        public V1.SpeciesKind Kind;

        internal static Species Read(V1.Species sent) => new Species {
            Name = sent.Name,     Color = Rgb.Read(sent.Color), Tint = Rgb.Read(sent.Tint),   Radius = sent.Radius,
            Height = sent.Height, FootprintX = sent.FootprintX, FootprintZ = sent.FootprintZ, Variants = sent.Variants,
            Kind = sent.Kind,
        };
    }

    /// <summary>A kind of grass or flower.</summary>
    public sealed class Cover
    {
        public string Name;
        public Rgb Color;
        public float Density;
        public float Height;

        internal static Cover Read(V1.Cover sent) => new Cover { Name = sent.Name, Color = Rgb.Read(sent.Color),
                                                                 Density = sent.Density, Height = sent.Height };
    }

    /// <summary>One revision of a world, as world_service.proto describes it.</summary>
    public sealed class WorldInfo
    {
        /// <summary>The mask of a world that has holes.</summary>
        public const string HolesMask = "recipe/holes";

        public string Name;
        public Revision Revision;
        public int Cells;
        public double CellSize;
        public float? SeaLevel;
        public Surface[] Surfaces;
        public Species[] Species;
        public Cover[] Covers;
        public string[] Masks;
        public int MaxVegetationLod;

        public bool HasHoles => Array.IndexOf(Masks, HolesMask) >= 0;

        public double TileSize(int lod) => Cells * CellSize * (1L << lod);

        /// <summary>The north-west corner.</summary>
        public Point CornerOf(TileAddress tile) => new Point(tile.X * TileSize(tile.Lod), tile.Z *TileSize(tile.Lod));

        public TileAddress TileAt(Point point, int lod) => new TileAddress((long)Math.Floor(point.X / TileSize(lod)),
                                                                           (long)Math.Floor(point.Z / TileSize(lod)),
                                                                           lod);

        internal static WorldInfo Read(V1.World sent) => new WorldInfo {
            Name = sent.Name,
            Revision = Revision.Read(sent.Revision),
            Cells = sent.Grid.Cells,
            CellSize = sent.Grid.CellSize,
            SeaLevel = sent.HasSeaLevel ? sent.SeaLevel : (float?)null,
            Surfaces = Array.ConvertAll(sent.Surfaces, Surface.Read),
            Species = Array.ConvertAll(sent.Species, Terrane.Species.Read),
            Covers = Array.ConvertAll(sent.Covers, Cover.Read),
            Masks = sent.Masks,
            MaxVegetationLod = sent.MaxVegetationLod,
        };
    }
}
