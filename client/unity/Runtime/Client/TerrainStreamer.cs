using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Terrane
{
    /// <summary>Streams a world as updates to Terrains. Their arrays are built on the thread pool. For one thread at a
    /// time.</summary>
    public sealed class TerrainStreamer : IDisposable
    {
        private const string CoverFeed = "cover ";

        private readonly ViewSettings settings;
        private readonly HashSet<Tile> shown = new HashSet<Tile>();
        private Task<List<TerrainUpdate>> building;
        private WorldInfo described;
        private HeightRange range;

        /// <summary>It sets the feeds of <paramref name="settings"/> itself. The range grows whenever ground lies
        /// beyond it.</summary>
        public TerrainStreamer(TerraneClient client, ViewSettings settings, HeightRange range)
            : this(() => new Streamer(client, settings), settings, range)
        {
        }

        public TerrainStreamer(Bake bake, ViewSettings settings, HeightRange range)
            : this(() => new Streamer(bake, settings), settings, range)
        {
        }

        private TerrainStreamer(Func<Streamer> start, ViewSettings settings, HeightRange range)
        {
            this.settings = settings;
            this.range = range;
            settings.Feeds = FeedsOf(null);
            Tiles = start();
        }

        /// <summary>For its viewers, heights and status. Do not poll it.</summary>
        public Streamer Tiles { get; }

        public bool Complete => building == null && Tiles.Status.Complete;

        /// <summary>Null, or updates to show in one frame. Terrains that touch then meet exactly, also across
        /// LODs.</summary>
        public List<TerrainUpdate> Poll(int enoughTiles = 8)
        {
            if (building != null)
            {
                if (!building.IsCompleted) return null;
                Task<List<TerrainUpdate>> built = building;
                building = null;
                return built.Result;
            }
            ViewChanges changes = Tiles.Poll(enoughTiles);
            if (Tiles.World != described)
            {
                settings.Feeds = FeedsOf(described = Tiles.World);
                Tiles.SetSettings(settings);
            }
            if (changes.Removed.Count + changes.Added.Count > 0) building = Task.Run(() => Build(changes));
            return null;
        }

        public void Dispose() => Tiles.Dispose();

        private static List<Feed> FeedsOf(WorldInfo world)
        {
            const int mostFeeds = 32;
            List<Feed> feeds = new[] { TileKind.Height, TileKind.Splat,    TileKind.Vegetation,
                                       TileKind.Water,  TileKind.Features, TileKind.Volume }
                                   .Select(kind => new Feed(kind))
                                   .ToList();
            if (world == null) return feeds;
            if (world.HasHoles)
                feeds.Add(new Feed { Query = new TileQuery { Kind = TileKind.Mask, Mask = WorldInfo.HolesMask } });
            feeds.AddRange(world.Covers.Take(mostFeeds - feeds.Count)
                               .Select((cover, index) => new Feed { Name = CoverFeed + index,
                                                                    Query = new TileQuery { Kind = TileKind.Cover,
                                                                                            Cover = cover.Name } }));
            return feeds;
        }

        private static bool IsCoarserNeighbour(Tile tile, TileAddress of) => tile.Kind == TileKind.Height
            && tile.Address.Lod > of.Lod && tile.Address.Touches(of) && !tile.Address.Overlaps(of);

        private List<TerrainUpdate> Build(ViewChanges changes)
        {
            shown.ExceptWith(changes.Removed);
            shown.UnionWith(changes.Added.Where(tile => tile.Error == null));
            List<Tile> grounds = shown.Where(tile => tile.Kind == TileKind.Height).ToList();
            List<Tile> changed = changes.Removed.Concat(changes.Added).ToList();
            List<TerrainUpdate> updates =
                changes.Removed
                    .Where(tile => tile.Kind == TileKind.Height &&
                               !grounds.Any(ground => ground.Address.Equals(tile.Address)))
                    .Select(tile => new TerrainUpdate { Address = tile.Address, Removed = true })
                    .ToList();
            HeightRange before = range;
            foreach (Tile tile in changes.Added.Where(grounds.Contains))
                range = range.Holding(tile.Heights.Min(), tile.Heights.Max());
            bool isRescaled = !range.Equals(before);
            foreach (Tile ground in grounds)
            {
                List<Tile> near = changed.FindAll(tile => tile.Address.Overlaps(ground.Address) ||
                                                      IsCoarserNeighbour(tile, ground.Address));
                bool isNew = near.Contains(ground) &&
                    !changes.Removed.Exists(old => old.Kind == TileKind.Height && old.Address.Equals(ground.Address));
                bool hasNewNeighbours =
                    changed.Exists(tile => tile.Kind == TileKind.Height && tile.Address.Touches(ground.Address));
                if (near.Count == 0 && !isRescaled && !hasNewNeighbours) continue;
                TerrainUpdate update = Update(ground,
                                              kind => isNew || (isRescaled && kind == TileKind.Height) ||
                                                  near.Exists(tile => tile.Kind == kind));
                if (hasNewNeighbours)
                {
                    update.Skirts =
                        TerrainMesh.OfSkirts(ground, TerrainArrays.MeetingCoarser(ground, CoarserNeighbours(ground)),
                                             grounds.Select(tile => tile.Address).Where(ground.Address.Touches));
                }
                updates.Add(update);
            }
            return updates;
        }

        private IEnumerable<Tile> CoarserNeighbours(Tile ground) =>
            shown.Where(tile => IsCoarserNeighbour(tile, ground.Address));

        private TerrainUpdate Update(Tile ground, Func<TileKind, bool> isStale)
        {
            TileAddress address = ground.Address;
            ILookup<TileKind, Tile> here =
                shown.Where(tile => tile.Address.Overlaps(address)).ToLookup(tile => tile.Kind);
            Tile splat = here[TileKind.Splat].FirstOrDefault();
            var update = new TerrainUpdate { Address = address, World = (splat ?? ground).World, Range = range };
            if (isStale(TileKind.Height))
                update.Heights = TerrainArrays.Heights(ground, range, CoarserNeighbours(ground));
            if (isStale(TileKind.Water))
                update.Water = here[TileKind.Water].Select(TerrainMesh.OfWater).FirstOrDefault();
            if (isStale(TileKind.Features))
            {
                update.Slabs = here[TileKind.Features].Select(TerrainMesh.OfSlabs).FirstOrDefault();
                update.Settlements = here[TileKind.Features].Select(TerrainSettlement.In).FirstOrDefault();
            }
            if (isStale(TileKind.Splat) && splat != null)
                update.Alphamaps = TerrainArrays.Alphamaps(splat, out update.Surfaces);
            Tile volume = here[TileKind.Volume].FirstOrDefault();
            if (volume != null && (isStale(TileKind.Mask) || isStale(TileKind.Volume)))
                update.Holes = TerrainArrays.Holes(here[TileKind.Mask].FirstOrDefault(), volume);
            if (volume != null && isStale(TileKind.Volume))
            {
                update.Rock = TerrainMesh.OfRock(volume);
                update.Pools = TerrainMesh.OfPools(volume);
            }
            if (isStale(TileKind.Vegetation) || isStale(TileKind.Height))
            {
                update.Trees = TerrainArrays.Trees(address, here[TileKind.Vegetation], range);
            }
            if (isStale(TileKind.Cover) && address.Lod == 0)
            {
                update.Details = update.World.Covers
                                     .Select((cover, index) => here[TileKind.Cover]
                                                                   .Where(tile => tile.Feed == CoverFeed + index)
                                                                   .Select(TerrainArrays.Details)
                                                                   .FirstOrDefault())
                                     .ToArray();
            }
            return update;
        }
    }
}
