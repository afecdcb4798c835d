using System;
using System.IO;
using System.IO.Compression;

namespace Terrane
{
    /// <summary>Reads the fields of a part that came compact, in the formats of docs/packing.md. It trusts nothing in
    /// them.</summary>
    internal static class CompactFormat
    {
        private const int MostPartBytes = 1 << 20;
        private const int NoBend = 127;
        private const int LargeBend = 254;
        private const int NoHeight = 255;
        private const int AsNorth = 0;
        private const int AsWest = 1;
        private const int FirstEntry = 2;
        private const int LateEntry = 255;
        private const int InstanceBytes = 52;
        // As the server's, whose sign differs from that of float.NaN.
        private static readonly float Dry = BitConverter.ToSingle(BitConverter.GetBytes(0x7FC00000), 0);

        public static float[] Heights(byte[] packed, int width, int rows)
        {
            var heights = new float[width * rows];
            byte[] bytes = Inflate(packed, 8 + 5 * heights.Length);
            int nextLarge = 8 + heights.Length;
            Require(nextLarge <= bytes.Length);
            int step = BitConverter.ToInt32(bytes, 4);
            var rises = new int[width];
            for (int at = 0, north = BitConverter.ToInt32(bytes, 0); at < heights.Length; north += rises[0])
            {
                for (int column = 0, west = north; column < width; ++column, ++at)
                {
                    int symbol = bytes[8 + at];
                    int bend = symbol == LargeBend ? BitConverter.ToInt32(bytes, Take(4, bytes, ref nextLarge))
                                                   : symbol - NoBend;
                    rises[column] = symbol == NoHeight ? 0 : rises[column] + bend * step;
                    west += rises[column];
                    heights[at] = symbol == NoHeight ? Dry : west / 1024f;
                }
            }
            Require(nextLarge == bytes.Length);
            return heights;
        }

        public static byte[] Samples(byte[] packed, int width, int rows, int channels)
        {
            int size = width * rows * channels;
            byte[] bytes = Inflate(packed, 2 + 4 * size);
            Require(bytes.Length > 2);
            if (BitConverter.ToUInt16(bytes, 0) > 0) return FromPalette(bytes, width, rows, channels);
            Require(bytes.Length == 2 + size);
            byte[] samples = Interleaved(bytes, 2, channels);
            for (int north = 0, at = width * channels; at < size;) samples[at++] += samples[north++];
            return samples;
        }

        public static Instance[] Instances(byte[] packed)
        {
            byte[] planes = Inflate(packed);
            Require(planes.Length % InstanceBytes == 0);
            byte[] records = Interleaved(planes, 0, InstanceBytes);
            var instances = new Instance[records.Length / InstanceBytes];
            var numbers = new float[11];
            for (int i = 0; i < instances.Length; ++i)
            {
                Buffer.BlockCopy(records, i * InstanceBytes + sizeof(ulong), numbers, 0, Buffer.ByteLength(numbers));
                instances[i] = new Instance {
                    Id = BitConverter.ToUInt64(records, i * InstanceBytes),
                    Species = (int)numbers[0],
                    X = numbers[1],
                    Y = numbers[2],
                    Z = numbers[3],
                    Yaw = numbers[4],
                    Scale = numbers[5],
                    TiltX = numbers[6],
                    TiltZ = numbers[7],
                    Variant = (int)numbers[8],
                    Tint = numbers[9],
                    Raised = numbers[10] != 0,
                };
            }
            return instances;
        }

        public static byte[] Inflate(byte[] member, int mostBytes = MostPartBytes)
        {
            // A gzip member ends with the size of what it holds.
            Require(member.Length >= 4 && BitConverter.ToUInt32(member, member.Length - 4) <= mostBytes);
            int size = BitConverter.ToInt32(member, member.Length - 4);
            try
            {
                using (var reader =
                           new BinaryReader(new GZipStream(new MemoryStream(member), CompressionMode.Decompress)))
                {
                    byte[] bytes = reader.ReadBytes(size);
                    Require(bytes.Length == size && reader.BaseStream.ReadByte() < 0);
                    return bytes;
                }
            }
            catch (Exception error) when (error is IOException || error is InvalidDataException)
            {
                throw Damaged();
            }
        }

        private static byte[] FromPalette(byte[] bytes, int width, int rows, int channels)
        {
            int entries = BitConverter.ToUInt16(bytes, 0);
            int start = 2 + entries * channels;
            var chosen = new int[width * rows];
            var samples = new byte[chosen.Length * channels];
            int nextLate = start + chosen.Length;
            Require(nextLate <= bytes.Length);
            for (int at = 0; at < chosen.Length; ++at)
            {
                int symbol = bytes[start + at];
                int back = symbol == AsNorth ? width : symbol == AsWest ? 1 : 0;
                Require(back <= at);
                if (back > 0)
                    chosen[at] = chosen[at - back];
                else if (symbol == LateEntry)
                    chosen[at] = BitConverter.ToUInt16(bytes, Take(2, bytes, ref nextLate));
                else
                    chosen[at] = symbol - FirstEntry;
                Require(chosen[at] < entries);
                Buffer.BlockCopy(bytes, 2 + chosen[at] * channels, samples, at * channels, channels);
            }
            Require(nextLate == bytes.Length);
            return samples;
        }

        /// <summary>The first byte of each plane, then the second of each, and so on.</summary>
        private static byte[] Interleaved(byte[] bytes, int start, int planes)
        {
            var records = new byte[bytes.Length - start];
            for (int plane = 0; plane < planes; ++plane)
            {
                for (int at = plane; at < records.Length; at += planes) records[at] = bytes[start++];
            }
            return records;
        }

        /// <summary>Moves a cursor past some bytes, and returns where they are.</summary>
        private static int Take(int count, byte[] bytes, ref int next)
        {
            Require(next + count <= bytes.Length);
            return (next += count) - count;
        }

        private static void Require(bool fits)
        {
            if (!fits) throw Damaged();
        }

        private static TerraneException Damaged() => TerraneException.Broken("a damaged compact tile");
    }
}
