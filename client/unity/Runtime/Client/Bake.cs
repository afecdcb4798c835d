using System;
using System.IO;
using System.IO.Compression;
using System.Net;
using System.Net.Http;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;

namespace Terrane
{
    /// <summary>What `terrane bake -o` wrote, for a Streamer to read in place of a server. Thread-safe.</summary>
    public sealed class Bake
    {
        internal const int MostBytes = 256 << 20;
        private const int FileSeconds = 120;

        private readonly string place;
        private volatile Weather weather;

        /// <summary>A folder, or an http:// or https:// URL. No token is sent, and no redirect is followed.</summary>
        public Bake(string place)
        {
            this.place = place.TrimEnd('/');
        }

        /// <summary>That of the time which was baked. Null until a stream has read it.</summary>
        public Weather Weather => weather;

        public static bool IsUrl(string place) => Regex.IsMatch(place, "^https?://", RegexOptions.IgnoreCase);

        internal async Task<BakedIndex> ReadIndexAsync(CancellationToken cancel)
        {
            const string manifest = "manifest.json";
            string json = Encoding.UTF8.GetString(await ReadAsync(manifest, cancel));
            Match name = Regex.Match(json, "\"index\":\\s*\"([0-9a-f]{32})\"");
            if (!name.Success || !Regex.IsMatch(json, "\"terrane_bake\":\\s*1\\D"))
                throw Blame(manifest, "it is not the manifest of a bake, or is from a later version of Terrane");
            string path = $"indexes/{name.Groups[1].Value}.index";
            BakedIndex index = Parse(path, await ReadAsync(path, cancel), BakedIndex.Read);
            weather = Weather.Read(index.Environment);
            return index;
        }

        internal async Task<V1.GetTilesResponse[]> ReadTileAsync(string key, CancellationToken cancel)
        {
            string path = $"tiles/{key.Substring(0, 2)}/{key}.tile";
            return Parse(path, await ReadAsync(path, cancel), bytes => BakedIndex.ReadParts(bytes, key));
        }

        /// <summary>The last four bytes of a gzip file give its size, which shows one that is cut short.</summary>
        private T Parse<T>(string path, byte[] file, Func<byte[], T> read)
        {
            try
            {
                uint size = BitConverter.ToUInt32(file, file.Length - 4);
                using (var unzipped =
                           new BinaryReader(new GZipStream(new MemoryStream(file), CompressionMode.Decompress)))
                {
                    byte[] bytes = unzipped.ReadBytes((int)Math.Min(size, MostBytes));
                    if (bytes.Length != size || unzipped.ReadBytes(1).Length > 0) throw new InvalidDataException();
                    return read(bytes);
                }
            }
            catch (Exception error) when (error is IOException || error is InvalidDataException ||
                                          error is ArgumentException || error is TerraneException)
            {
                throw Blame(path, "it is damaged");
            }
        }

        private async Task<byte[]> ReadAsync(string path, CancellationToken cancel)
        {
            try
            {
                if (!IsUrl(place)) return File.ReadAllBytes(Path.Combine(place, path));
                var url = new Uri($"{place}/{path}");
                using (CancellationTokenSource limit = CancellationTokenSource.CreateLinkedTokenSource(cancel))
                {
                    limit.CancelAfter(TimeSpan.FromSeconds(FileSeconds));
                    HttpClient http = url.IsLoopback ? TerraneClient.Local : TerraneClient.Remote;
                    using (HttpResponseMessage reply = await http.GetAsync(url, limit.Token))
                    {
                        if (reply.StatusCode != HttpStatusCode.OK)
                            throw new IOException($"HTTP status {(int)reply.StatusCode}");
                        return await reply.Content.ReadAsByteArrayAsync();
                    }
                }
            }
            catch (Exception error)
            {
                throw Blame(path, error.Message, TerraneException.Unavailable);
            }
        }

        private TerraneException Blame(string path, string why, int code = TerraneException.DataLoss) =>
            new TerraneException(code, $"cannot read {place}/{path}: {why}");
    }
}
