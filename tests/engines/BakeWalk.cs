// Streams a bake for test_bake.py. The arguments are its place, and then a budget and the x and z of each stop.
// With the place alone, it counts what Unity would be given.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Terrane;

internal static class BakeWalk
{
    private static void Main(string[] arguments)
    {
        var bake = new Bake(arguments[0]);
        if (arguments.Length == 1)
            CountTerrains(bake);
        else
            Walk(bake, arguments.Skip(1).Select(long.Parse).ToArray());
        Program.Exit();
    }

    private static void Report(string name, IEnumerable<Tile> tiles)
    {
        var rows = tiles.Select(
            tile => $"[\"{tile.Feed}\", {tile.Address.X}, {tile.Address.Z}, {tile.Address.Lod}, \"{tile.Key}\"]");
        Console.WriteLine("{\"" + name + "\": [" + string.Join(", ", rows) + "]}");
    }

    private static void Walk(Bake bake, long[] numbers)
    {
        var feeds = new List<Feed> { new Feed(TileKind.Height), new Feed(TileKind.Water),
                                     new Feed(TileKind.Vegetation, 40), new Feed(TileKind.Rays, 10) };
        var streamer =
            new Streamer(bake, new ViewSettings { Feeds = feeds, ViewDistance = 200, BudgetBytes = numbers[0] });
        var shown = new HashSet<Tile>();
        for (int stop = 1; stop < numbers.Length; stop += 2)
        {
            streamer.SetViewers(new[] { new Viewer { Position = new Point(numbers[stop], numbers[stop + 1]) } });
            for (; !streamer.Status.Complete; Thread.Sleep(2))
            {
                TerraneException error = streamer.Status.Error;
                if (error != null)
                {
                    Console.WriteLine("{\"error\": \"" + error.Message + "\"}");
                    return;
                }
                ViewChanges changes = streamer.Poll(1);
                shown.ExceptWith(changes.Removed);
                shown.UnionWith(changes.Added);
                if (changes.Added.Count > 0) Report("update", shown);
            }
            Report("stop", shown);
        }
    }

    private static void CountTerrains(Bake bake)
    {
        var streamer = new TerrainStreamer(bake, new ViewSettings { ViewDistance = 200, Profile = "console" },
                                           new HeightRange(0, 1));
        var trees = new Dictionary<TileAddress, int>();
        int details = 0;
        streamer.Tiles.SetViewers(new[] { new Viewer() });
        for (; !streamer.Complete && streamer.Tiles.Status.Error == null; Thread.Sleep(2))
        {
            foreach (TerrainUpdate update in streamer.Poll() ?? new List<TerrainUpdate>())
            {
                if (update.Removed) trees.Remove(update.Address);
                if (update.Trees != null) trees[update.Address] = update.Trees.Length;
                details += update.Details?.Count(layer => layer != null) ?? 0;
            }
        }
        Console.WriteLine($"{trees.Count} {trees.Values.Sum()} {details} {bake.Weather != null}");
    }
}
