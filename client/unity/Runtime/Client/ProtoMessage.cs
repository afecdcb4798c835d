using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Terrane.V1
{
    /// <summary>
    /// The base of the generated messages. It keeps fields as they travel, so a getter decodes a new copy each time,
    /// and a setter encodes its value at once. An absent field reads as 0 or empty, and null leaves a field out.
    /// </summary>
    public abstract class ProtoMessage
    {
        private enum Wire
        {
            Varint = 0,
            EightBytes = 1,
            Sized = 2,
            FourBytes = 5,
        }

        private struct Field
        {
            public int Number;
            public Wire Wire;
            public ArraySegment<byte> Bytes;
        }

        private static readonly System.Text.Encoding Utf8 = System.Text.Encoding.UTF8;
        private static readonly ArraySegment<byte> NoBytes = new ArraySegment<byte>(new byte[0]);
        private readonly List<Field> fields = new List<Field>();

        /// <summary>Fills an empty message, which keeps the bytes.</summary>
        internal static T Read<T>(T message, byte[] bytes)
            where T : ProtoMessage => Read(message, new ArraySegment<byte>(bytes));

  /// <summary>Reads messages that each follow their length.</summary>
  internal static IEnumerable<T> ReadDelimited<T>(Func<T> make, byte[] bytes)
            where T : ProtoMessage
        {
            for (var rest = new ArraySegment<byte>(bytes); rest.Count > 0;)
                yield return Read(make(), Take(TakeVarint(ref rest), ref rest));
        }

        internal byte[] ToArray()
        {
            var stream = new MemoryStream();
            foreach (Field field in fields)
            {
                byte[] head = Varint((ulong)field.Number << 3 | (uint)field.Wire);
                if (field.Wire == Wire.Sized) head = head.Concat(Varint((ulong)field.Bytes.Count)).ToArray();
                stream.Write(head, 0, head.Length);
                stream.Write(field.Bytes.Array, field.Bytes.Offset, field.Bytes.Count);
            }
            return stream.ToArray();
        }

        internal bool Has(int number) => fields.Exists(field => field.Number == number);

        internal bool GetBool(int number) => GetUInt64(number) != 0;
        internal int GetInt32(int number) => (int)GetUInt64(number);
        internal long GetInt64(int number) => (long)GetUInt64(number);
        internal uint GetUInt32(int number) => (uint)GetUInt64(number);
        internal long GetZigZag(int number) => (long)(GetUInt64(number) >> 1) ^ -(long)(GetUInt64(number) & 1);
        internal double GetDouble(int number) => BitConverter.Int64BitsToDouble((long)GetFixed64(number));
        internal byte[] GetBlob(int number) => Last(number, Wire.Sized).ToArray();
        internal string GetText(int number) => Utf8.GetString(GetBlob(number));
        internal T GetMessage<T>(int number, Func<T> make)
            where T : ProtoMessage => Read(make(), Last(number, Wire.Sized));

  internal ulong GetUInt64(int number)
        {
            ArraySegment<byte> bytes = Last(number, Wire.Varint);
            return bytes.Count == 0 ? 0 : TakeVarint(ref bytes);
        }

        internal ulong GetFixed64(int number)
        {
            ArraySegment<byte> bytes = Last(number, Wire.EightBytes);
            return bytes.Count == 0 ? 0 : BitConverter.ToUInt64(bytes.Array, bytes.Offset);
        }

        internal float GetFloat(int number)
        {
            ArraySegment<byte> bytes = Last(number, Wire.FourBytes);
            return bytes.Count == 0 ? 0 : BitConverter.ToSingle(bytes.Array, bytes.Offset);
        }

        internal byte[][] GetBlobs(int number) => All(number).Select(bytes => bytes.ToArray()).ToArray();
        internal string[] GetTexts(int number) => Array.ConvertAll(GetBlobs(number), Utf8.GetString);

        /// <summary>Each has bytes of its own, so to keep one does not keep the whole message.</summary>
        internal T[] GetMessages<T>(int number, Func<T> make)
            where T : ProtoMessage => Array.ConvertAll(GetBlobs(number), bytes => Read(make(), bytes));

  internal float[] GetFloats(int number)
        {
            if (All(number).Any(bytes => bytes.Count % sizeof(float) != 0)) throw Damaged();
            var values = new float[All(number).Sum(bytes => bytes.Count) / sizeof(float)];
            int filled = 0;
            foreach (ArraySegment<byte> bytes in All(number))
            {
                Buffer.BlockCopy(bytes.Array, bytes.Offset, values, filled, bytes.Count);
                filled += bytes.Count;
            }
            return values;
        }

        internal uint[] GetUInt32s(int number)
        {
            var values = new List<uint>();
            foreach (ArraySegment<byte> bytes in All(number))
            {
                for (ArraySegment<byte> rest = bytes; rest.Count > 0;) values.Add((uint)TakeVarint(ref rest));
            }
            return values.ToArray();
        }

        internal void SetBool(int number, bool value) => SetInt32(number, Convert.ToInt32(value));
        internal void SetInt32(int number, int value) => SetUInt64(number, (ulong)(long)value);
        internal void SetInt64(int number, long value) => SetUInt64(number, (ulong)value);
        internal void SetUInt32(int number, uint value) => SetUInt64(number, value);
        internal void SetUInt64(int number, ulong value) => Set(number, Wire.Varint, Varint(value));
        internal void SetZigZag(int number, long value) => SetUInt64(number, (ulong)((value << 1) ^ (value >> 63)));
        internal void SetFixed64(int number, ulong value) => Set(number, Wire.EightBytes, BitConverter.GetBytes(value));
        internal void SetDouble(int number, double value) => Set(number, Wire.EightBytes, BitConverter.GetBytes(value));
        internal void SetFloat(int number, float value) => Set(number, Wire.FourBytes, BitConverter.GetBytes(value));
        internal void SetText(int number, string text) => SetTexts(number, text == null ? null : new[] { text });
        internal void SetMessage(int number, ProtoMessage message) => SetMessages(number, new[] { message });
        internal void SetTexts(int number, string[] texts) => Set(number, Wire.Sized,
                                                                  texts?.Select(Utf8.GetBytes).ToArray());
        internal void SetMessages(int number, ProtoMessage[] messages) =>
            Set(number, Wire.Sized, messages?.Select(message => message?.ToArray()).ToArray());

        internal void SetUInt32s(int number,
                                 uint[] values) => Set(number, Wire.Sized,
                                                       values?.SelectMany(value => Varint(value)).ToArray());

        internal void SetFloats(int number, float[] values)
        {
            var bytes = new byte[sizeof(float) * (values?.Length ?? 0)];
            if (values != null) Buffer.BlockCopy(values, 0, bytes, 0, bytes.Length);
            Set(number, Wire.Sized, bytes);
        }

        private static Exception Damaged() => TerraneException.Broken("a damaged message");

        private static T Read<T>(T message, ArraySegment<byte> rest)
            where T : ProtoMessage
        {
            while (rest.Count > 0)
            {
                ulong tag = TakeVarint(ref rest);
                var wire = (Wire)(tag & 7);
                if (tag >> 3 == 0) throw Damaged();
                ArraySegment<byte> bytes = Take(TakeSize(wire, ref rest), ref rest);
                message.fields.Add(new Field { Number = (int)(tag >> 3), Wire = wire, Bytes = bytes });
            }
            return message;
        }

        /// <summary>The size of the value that comes next. Only a written length is taken off.</summary>
        private static ulong TakeSize(Wire wire, ref ArraySegment<byte> rest)
        {
            if (wire == Wire.Sized) return TakeVarint(ref rest);
            if (wire == Wire.FourBytes) return 4;
            if (wire == Wire.EightBytes) return 8;
            if (wire != Wire.Varint) throw Damaged();
            ArraySegment<byte> after = rest;
            TakeVarint(ref after);
            return (ulong)(rest.Count - after.Count);
        }

        private static ArraySegment<byte> Take(ulong size, ref ArraySegment<byte> rest)
        {
            if (size > (ulong)rest.Count) throw Damaged();
            var taken = new ArraySegment<byte>(rest.Array, rest.Offset, (int)size);
            rest = new ArraySegment<byte>(rest.Array, rest.Offset + taken.Count, rest.Count - taken.Count);
            return taken;
        }

        private static ulong TakeVarint(ref ArraySegment<byte> rest)
        {
            ulong value = 0;
            for (int size = 0; size < 10 && size < rest.Count; ++size)
            {
                byte next = rest.Array[rest.Offset + size];
                value |= (ulong)(next & 127) << 7 * size;
                if (next >= 128) continue;
                Take((ulong)size + 1, ref rest);
                return value;
            }
            throw Damaged();
        }

        private static byte[] Varint(ulong value)
        {
            var bytes = new List<byte>();
            for (; value >= 128; value >>= 7) bytes.Add((byte)(value | 128));
            bytes.Add((byte)value);
            return bytes.ToArray();
        }

        private IEnumerable<ArraySegment<byte>> All(int number) =>
            fields.Where(field => field.Number == number).Select(field => field.Bytes);

        private ArraySegment<byte> Last(int number, Wire wire)
        {
            for (int i = fields.Count - 1; i >= 0; --i)
            {
                if (fields[i].Number == number && fields[i].Wire == wire) return fields[i].Bytes;
            }
            return NoBytes;
        }

        private void Set(int number, Wire wire, params byte[][] values)
        {
            fields.RemoveAll(field => field.Number == number);
            foreach (byte[] value in values ?? new byte[0][])
            {
                if (value != null)
                    fields.Add(new Field { Number = number, Wire = wire, Bytes = new ArraySegment<byte>(value) });
            }
        }
    }
}
