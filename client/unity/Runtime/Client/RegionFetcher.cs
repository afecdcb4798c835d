using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Terrane
{
    /// <summary>A whole terrain, and what to keep with it so that it can be refreshed.</summary>
    public sealed class FetchedTerrain
    {
        public TileAddress Address;
        /// <summary>Null if it has not changed.</summary>
        public TerrainUpdate Update;
        public string[] Keys;
    }

    /// <summary>Fetches the terrains of a region from one revision, for an editor.</summary>
    public sealed class RegionFetcher
    {
        private const int TerrainsAtOnce = 4;
        private const int MostTerrains = 4096;
        private readonly TerraneClient client;

        /// <summary>The region includes both corner tiles.</summary>
        public RegionFetcher(TerraneClient client, WorldInfo world, TileAddress first, TileAddress last)
        {
            this.client = client;
            World = world;
            long columns = Math.Abs(last.X - first.X) + 1;
            long rows = Math.Abs(last.Z - first.Z) + 1;
            if ((double)columns * rows > MostTerrains)
                throw new ArgumentException($"that is {columns} x {rows} tiles; allowed: {MostTerrains}");
            Addresses = Enumerable.Range(0, (int)(columns * rows))
                            .Select(i => new TileAddress(Math.Min(first.X, last.X) + i % columns,
                                                         Math.Min(first.Z, last.Z) + i / columns, first.Lod))
                            .ToArray();
        }

        public WorldInfo World { get; }

        public TileAddress[] Addresses { get; }

        /// <summary>A range that holds the region, with room to sculpt.</summary>
        public async Task<HeightRange> FitRangeAsync(CancellationToken cancel)
        {
            float lowest = float.MaxValue;
            float highest = float.MinValue;
            foreach (TileAddress address in Addresses)
            {
                var query = new[] { new TileQuery { Kind = TileKind.Height, Address = address } };
                float[] heights = (await client.GetTilesAsync(World, query, cancel).ConfigureAwait(false))[0].Heights;
                lowest = Math.Min(lowest, heights.Min());
                highest = Math.Max(highest, heights.Max());
            }
            double room = 50 + 0.1 * (highest - lowest);
            return new HeightRange((float)Math.Floor(lowest - room), (float)Math.Ceiling(highest + room));
        }

        /// <summary>One task for each address, a few ahead of the caller. Those whose keys are all known are not
        /// sent.</summary>
        public IEnumerable<Task<FetchedTerrain>> Fetch(HeightRange range, IDictionary<TileAddress, string[]> known,
                                                       CancellationToken cancel)
        {
            var ahead = new Queue<Task<FetchedTerrain>>();
            foreach (TileAddress address in Addresses)
            {
                known.TryGetValue(address, out string[] keys);
                ahead.Enqueue(FetchAsync(address, range, keys, cancel));
                if (ahead.Count == TerrainsAtOnce) yield return ahead.Dequeue();
            }
            while (ahead.Count > 0) yield return ahead.Dequeue();
        }

        private async Task<FetchedTerrain> FetchAsync(TileAddress address, HeightRange range, string[] known,
                                                      CancellationToken cancel)
        {
            List<TileQuery> kinds =
                new[] { TileKind.Height, TileKind.Splat, TileKind.Water, TileKind.Features, TileKind.Volume }
                    .Select(kind => new TileQuery { Kind = kind })
                    .ToList();
            if (address.Lod <= World.MaxVegetationLod) kinds.Add(new TileQuery { Kind = TileKind.Vegetation });
            if (World.HasHoles) kinds.Add(new TileQuery { Kind = TileKind.Mask, Mask = WorldInfo.HolesMask });
            kinds.AddRange(World.Covers.Select(cover => new TileQuery { Kind = TileKind.Cover, Cover = cover.Name }));
            Func<string[], Task<Tile[]>> getUnless = keys =>
                client.GetTilesAsync(World,
                                     kinds
                                         .Select((query, i) =>
                                                 {
                                                     query.Address = address;
                                                     query.UnlessKey = keys?.Length == kinds.Count ? keys[i] : null;
                                                     return query;
                                                 })
                                         .ToList(),
                                     cancel);

            Tile[] tiles = await getUnless(known).ConfigureAwait(false);
            var fetched = new FetchedTerrain { Address = address, Keys = tiles.Select(tile => tile.Key).ToArray() };
            if (tiles.All(tile => tile.Unchanged)) return fetched;
            if (tiles.Any(tile => tile.Unchanged)) tiles = await getUnless(null).ConfigureAwait(false);
            ILookup<TileKind, Tile> byKind = tiles.ToLookup(tile => tile.Kind);
            fetched.Update = new TerrainUpdate {
                Address = address,
                World = World,
                Range = range,
                Heights = TerrainArrays.Heights(tiles[0], range),
                Alphamaps = TerrainArrays.Alphamaps(tiles[1], out int[] surfaces),
                Surfaces = surfaces,
                Holes = TerrainArrays.Holes(byKind[TileKind.Mask].FirstOrDefault(), tiles[4]),
                Trees = TerrainArrays.Trees(address, byKind[TileKind.Vegetation], range),
                Details = byKind[TileKind.Cover].Select(TerrainArrays.Details).ToArray(),
                Water = TerrainMesh.OfWater(tiles[2]),
                Slabs = TerrainMesh.OfSlabs(tiles[3]),
                Settlements = TerrainSettlement.In(tiles[3]),
                Rock = TerrainMesh.OfRock(tiles[4]),
                Pools = TerrainMesh.OfPools(tiles[4]),
            };
            return fetched;
        }
    }
}
