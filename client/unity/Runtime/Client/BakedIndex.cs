using System;
using System.IO;
using System.Linq;

namespace Terrane
{
    /// <summary>What a bake holds. client/cpp/terrane_bake.proto explains its messages, and has the numbers of their
    /// fields.</summary>
    internal sealed class BakedIndex
    {
        private const int KeyBytes = 16;
        private const int EntryBytes = 20;

        public enum Reach
        {
            Ground,
            Trees,
            Cover,
            Close,
        }

        public struct Level
        {
            public long X;
            public long Z;
            public int Width;
            public int Height;
        }

        public sealed class Layer
        {
            public V1.TileQuery Query;
            public Reach Reach;
            public byte[][] Entries;
        }

        private sealed class Fields : V1.ProtoMessage
        {
        }

        public V1.World World;
        public V1.GetEnvironmentResponse Environment;
        public Level[] Levels;
        public Layer[] Layers;

        public static BakedIndex Read(byte[] bytes)
        {
            Fields file = V1.ProtoMessage.Read(new Fields(), bytes);
            var index = new BakedIndex {
                World = file.GetMessage(1, () => new V1.World()),
                Environment = file.GetMessage(2, () => new V1.GetEnvironmentResponse()),
                Levels = Array.ConvertAll(file.GetMessages(3, () => new Fields()), ReadLevel),
                Layers = Array.ConvertAll(file.GetMessages(4, () => new Fields()), ReadLayer),
            };
            if (!CanBeWalked(index.Levels.LastOrDefault()) || index.World.Profiles.Length == 0 ||
                !index.Layers.All(index.IsWhole))
                throw new InvalidDataException();
            return index;
        }

        public static V1.GetTilesResponse[] ReadParts(byte[] bytes, string key)
        {
            V1.GetTilesResponse[] parts =
                V1.ProtoMessage.Read(new Fields(), bytes).GetMessages(1, () => new V1.GetTilesResponse());
            if (parts.Length == 0 || parts[0].Header.Key != key || parts[0].Header.PartCount != parts.Length)
                throw new InvalidDataException();
            return parts;
        }

        public bool Has(TileAddress tile)
        {
            Level level = tile.Lod >= 0 && tile.Lod < Levels.Length ? Levels[tile.Lod] : default(Level);
            return tile.X >= level.X && tile.X < level.X + level.Width && tile.Z >= level.Z &&
                tile.Z < level.Z + level.Height;
        }

        /// <summary>These two give nothing for a null layer.</summary>
        public string KeyOf(Layer layer, TileAddress tile)
        {
            if (layer == null) return "";
            return BitConverter.ToString(layer.Entries[tile.Lod], OffsetOf(tile), KeyBytes)
                .Replace("-", "")
                .ToLowerInvariant();
        }

        public uint BytesOf(Layer layer, TileAddress tile) => layer == null
            ? 0
            : BitConverter.ToUInt32(layer.Entries[tile.Lod], OffsetOf(tile) + KeyBytes);

        private static Level ReadLevel(Fields level) => new Level { X = level.GetZigZag(1), Z = level.GetZigZag(2),
                                                                    Width = level.GetInt32(3),
                                                                    Height = level.GetInt32(4) };

        private static Layer ReadLayer(Fields layer) => new Layer {
            Query = layer.GetMessage(1, () => new V1.TileQuery()), Reach = (Reach)layer.GetInt32(2),
            Entries = layer.GetBlobs(3)
        };

        // A view walks the last level, for which no layer need have entries.
        private static bool CanBeWalked(Level level)
        {
            return level.Width > 0 && level.Height > 0 &&
                (long)level.Width * level.Height <= Bake.MostBytes / EntryBytes;
        }

        private bool IsWhole(Layer layer)
        {
            var sizes =
                Levels.Take(layer.Entries.Length).Select(level => (long)level.Width * level.Height * EntryBytes);
            return layer.Entries.Length > 0 && sizes.SequenceEqual(layer.Entries.Select(bytes => bytes.LongLength));
        }

        private int OffsetOf(TileAddress tile)
        {
            Level level = Levels[tile.Lod];
            return (int)((tile.Z - level.Z) * level.Width + tile.X - level.X) * EntryBytes;
        }
    }
}
