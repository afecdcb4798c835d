// Drives the C# client against a real server. test_unity.py names a scenario, and reads what it prints.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using Terrane;

internal static class ClientChecks
{
    private static readonly HeightRange Range = new HeightRange(-100, 300);
    private static TerraneClient client;

    private static void Main(string[] arguments)
    {
        client = new TerraneClient(arguments[1]) { Author = "Zoë" };
        new Dictionary<string, Action>
        {
            ["layouts"]
            = Layouts, ["sculpt"] = Sculpt, ["calls"] = Calls, ["crowd"] = Crowd, ["budget"] = Budget,
                       ["resume"] = Resume, ["terrains"] = Terrains, ["guarded"] = Guarded, ["replicas"] = Replicas,
                       ["waiting"] = Waiting, ["tool"] = Tool, ["questions"] = Questions, ["silence"] = Silence,
                       ["meshes"] = Meshes, ["layers"] = Layers, ["tunnel"] = Tunnel, ["village"] = Village,
        }
        [arguments[0]]
        ();
        Console.Out.Flush();
        ExitAtOnce(0);
    }

    // Mono's own exit aborts its timer thread, and crashes if that was sorting its timers.
    [DllImport("libc", EntryPoint = "_exit")]
    private static extern void ExitAtOnce(int status);

    private static void Check(bool holds, string what)
    {
        if (!holds) throw new InvalidOperationException("failed: " + what);
    }

    private static void Until(Func<bool> done)
    {
        for (DateTime limit = DateTime.UtcNow.AddSeconds(90); !done(); Thread.Sleep(5))
            Check(DateTime.UtcNow < limit, "waiting");
    }

    private static void Print(string name, System.Collections.IEnumerable values) => Console.WriteLine(
        name + " " +
        string.Join(" ",
                    values.Cast<object>().Select(
                        value => Convert.ToDouble(value).ToString("R", CultureInfo.InvariantCulture))));

    private static List<FetchedTerrain> Fetch(long lastX, Dictionary<TileAddress, string[]> known) =>
        new RegionFetcher(client, client.GetWorldAsync().Result, new TileAddress(0, 0), new TileAddress(lastX, 0))
            .Fetch(Range, known, CancellationToken.None)
            .Select(task => task.Result)
            .ToList();

    private static ViewSettings Heights(double distance) => new ViewSettings { Feeds = { new Feed(TileKind.Height) },
                                                                               ViewDistance = distance };

    private static Viewer[] At(double x, double z) => new[] { new Viewer { Position = new Point(x, z) } };

    private static void Settle(Streamer streamer) => Until(() => streamer.Poll() != null && streamer.Status.Complete);

    private static Exception Refusal(Action action)
    {
        try
        {
            action();
        }
        catch (AggregateException error)
        {
            return error.InnerException;
        }
        throw new InvalidOperationException("it was not refused");
    }

    private static void Layouts()
    {
        client.ApplyEditsAsync(new[] { Edit.PlaceInstance("marked", new Point(10, 50), 90, 2) }).Wait();
        TerrainUpdate terrain = Fetch(0, new Dictionary<TileAddress, string[]>())[0].Update;
        Float3 corner = terrain.PositionIn(default(SceneOrigin));
        TerrainTree tree = terrain.Trees.Single();
        Print("frame", new[] { corner.X, corner.Y, corner.Z, terrain.Size.X, terrain.Size.Y, terrain.Size.Z });
        Print("heights", terrain.Heights);
        Print("alphamaps", terrain.Alphamaps);
        Print("surfaces", terrain.Surfaces);
        Print("details", terrain.Details.Single());
        Print("holes", terrain.Holes);
        Print("tree", new[] { tree.Position.X, tree.Position.Y, tree.Position.Z, tree.Rotation, tree.Source.Scale });
    }

    private static double[] Numbers(WorldPosition at) => new[] { at.X, at.Y, at.Z };

    private static IEnumerable<double> Numbers(RayHit hit) => new double[] { (int)hit.What, hit.Surface ?? -1,
                                                                             hit.Species ?? -1 }
                                                                  .Concat(Numbers(hit.Point))
                                                                  .Concat(Numbers(hit.Normal));

    private static void Questions()
    {
        var rays = new List<WorldRay>();
        var file = new System.IO.BinaryReader(System.IO.File.OpenRead(Environment.GetEnvironmentVariable("RAYS")));
        Func<WorldPosition> next = () => new WorldPosition(file.ReadDouble(), file.ReadDouble(), file.ReadDouble());
        while (file.BaseStream.Position < file.BaseStream.Length)
            rays.Add(new WorldRay { From = next(), To = next(), Water = file.ReadDouble() > 0 });
        Print("asked", client.CastRaysAsync(rays).Result.SelectMany(Numbers));
        var streamer = new Streamer(client, new ViewSettings { Feeds = { new Feed(TileKind.Rays) }, Compact = true });
        streamer.SetViewers(At(0, 0));
        Settle(streamer);
        Print("streamed", rays.SelectMany(ray => Numbers(streamer.CastRay(ray).Value)));
        var away = new WorldRay { From = new WorldPosition(0, 500, 0), To = new WorldPosition(5000, 500, 0) };
        Check(streamer.CastRay(away) == null, "a ray that leaves the tiles has no answer");

        var ore = new FindQuery { Species = new[] { "ore" }, Near = new Point(5, 0), Count = 3 };
        Print("found", client.FindAsync(new[] { ore }).Result[0].Found.Select(one => one.X));
        var why = new ExplainQuery { Species = "ore", Area = new MapArea { Max = new Point(99, 99) } };
        Print("explained", client.ExplainAsync(new[] { why }).Result.Select(one => one.Got));
        var here = new Point(9, 0);
        var flat = new SiteQuery { Mask = "{ slope = [0, 8] }", Near = here, Within = 99, Count = 3, Spacing = 20,
                                   ReachableFrom = here };
        Print("sites", client.FindSitesAsync(flat).Result.Sites.Select(site => site.X));
        NavPath path =
            client.FindPathsAsync(new[] { new PathQuery { From = here, To = new Point(90, -20) } }).Result[0];
        Check(path.Outcome == PathOutcome.Complete, "the path");
        Print("path", path.Points.SelectMany(Numbers));
        WorldPosition?[] stands =
            client.FindWalkableAsync(new PathEnd[] { new WorldPosition(30, 17, 30), new WorldPosition(0, 900, 0) })
                .Result;
        Check(stands[1] == null, "nothing is walkable up there");
        Print("walkable", Numbers(stands[0].Value));
        Print("random", client.FindRandomPointsAsync(here, 30, 4).Result.SelectMany(Numbers));
    }

    private static void Sculpt()
    {
        WorldInfo world = client.GetWorldAsync().Result;
        List<FetchedTerrain> before = Fetch(7, new Dictionary<TileAddress, string[]>());
        Tile fetched = client.GetTilesAsync(world, new[] { new TileQuery { Kind = TileKind.Height } }).Result[0];
        float[,] heights = before[0].Update.Heights;
        for (int at = 0; at < heights.Length; ++at)
        {
            heights[at / 65, at % 65] =
                (float)Math.Round(heights[at / 65, at % 65] * HeightRange.Steps) / HeightRange.Steps;
        }
        Check(Sculpting.Patches(fetched, heights, Range).Count == 0, "Unity's rounding is not sculpting");
        heights[10, 20] = Range.ToShare(250);
        heights[40, 30] = Range.ToShare(-50);
        client.ApplyEditsAsync(Sculpting.Patches(fetched, heights, Range)).Wait();
        List<FetchedTerrain> after = Fetch(7, before.ToDictionary(one => one.Address, one => one.Keys));
        Check(after[0].Update.Heights[10, 20] == heights[10, 20] && after[0].Update.Alphamaps != null,
              "the changed tile is whole");
        Check(after.Skip(2).All(one => one.Update == null), "the others are not sent");
    }

    private static void Calls()
    {
        WorldInfo world = client.GetWorldAsync().Result;
        Check(world.Species[0].Name == "=pine, \"old\"" && world.SeaLevel == 0, "the description");
        Tile[] tiles =
            client
                .GetTilesAsync(
                    world,
                    ((TileKind[])Enum.GetValues(typeof(TileKind)))
                        .Where(kind => kind != TileKind.None && kind != TileKind.Cover)
                        .Select(kind => new TileQuery { Kind = kind, Mask = kind == TileKind.Mask ? "high" : "",
                                                        Address = new TileAddress(-1, 1) })
                        .ToList())
                .Result;
        Print("heights", tiles[0].Heights);
        Print("detour", tiles[5].DetourTiles.Select(bytes => bytes.Length));
        var simple = new TileQuery { Kind = TileKind.Mesh, Address = tiles[6].Address,
                                     Mesh = new Terrane.V1.MeshOptions { MaxError = 1 } };
        var rough = new TileQuery { Kind = TileKind.Collision, Address = tiles[7].Address, MaxError = 1 };
        Tile[] lighter = client.GetTilesAsync(world, new[] { simple, rough }).Result;
        Check(tiles[6].Indices.Length == 6 * world.Cells * world.Cells &&
                  lighter[0].Indices.Length < tiles[6].Indices.Length &&
                  lighter[1].Indices.Length < tiles[7].Indices.Length,
              "a mesh's options");
        Instance first = tiles[2].Instances[0];
        var at = new Point(first.X - world.TileSize(0), first.Z + world.TileSize(0));
        Check(Math.Abs(tiles[0].HeightAt(at) - first.Y) < 1e-3, "a tree stands on the ground");
        Func<bool> stands = () =>
            client
                .GetTilesAsync(client.GetWorldAsync().Result,
                               new[] { new TileQuery { Kind = TileKind.Vegetation, Address = tiles[2].Address } })
                .Result[0]
                .Instances.Any(one => one.Id == first.Id);
        AppliedEdits felled =
            client.ApplyEditsAsync(new[] { Edit.RemoveInstance(first.Id, at), Edit.Obstacle(at, 2, 3, 4) }).Result;
        Check(!stands() && felled.Ids.Length == 2, "felling");
        client.UndoAsync().Wait();
        Check(stands(), "undo");
        client.RedoAsync().Wait();
        Check(!stands(), "redo");
        client.ApplyEditsAsync(felled.Ids.Select(Edit.Remove)).Wait();
        Check(stands(), "removing edits");
        Edit fell = Edit.RemoveInstance(first.Id, at).ExpiringAfter(TimeSpan.FromHours(1));
        AppliedEdits twice = client.ApplyEditsAsync(new[] { fell, fell, Edit.Platform(at, 4, 4, 0) }, "raid").Result;
        Check(twice.RemovedInstances.SequenceEqual(new[] { true, false, false }), "who felled it");
        client.ApplyEditsAsync(new[] { Edit.RemoveMatching(null, "raid", at, at, DateTimeOffset.UtcNow.AddHours(-1)) })
            .Wait();
        Check(stands(), "removing the edits that match");
        Check(client.CompactAsync(2).Result > felled.Revision.Number && stands(), "compacting");
        Check(client.VerifyAsync().Result.Length == 0, "verifying");
        var stale = (TerraneException)Refusal(
            () => client.ApplyEditsAsync(new[] { Edit.Obstacle(at, 1, 1, 1) }, "", world.Revision).Wait());
        Check(stale.Code == TerraneException.Aborted, "an expected revision");
        var unknown =
            (TerraneException)Refusal(() => new TerraneClient(client.Server.Authority, "é\"").GetWorldAsync().Wait());
        Check(unknown.Code == TerraneException.NotFound && unknown.Message.Contains("é"), unknown.Message);
        Weather morning = client.GetWeatherAsync(at, 50, 90.35).Result;
        Check(morning.SunDirection.X > 0 && morning.SunDirection.Y > 0 &&
                  client.GetWeatherAsync(at, 50, 90.5).Result.SunDirection.Z < 0,
              "the sun rises in the east and passes south");

        var origin = new SceneOrigin { At = new Point(1e9, -1e9) };
        Point place = origin.ToWorld(5000, -30);
        Float3 shift = origin.Follow(5000, -30, 2048);
        Check(shift.X == -4096 && origin.ToWorld(5000 + shift.X, -30 + shift.Z).Equals(place),
              "a shift moves nothing in the world");
    }

    private static void Crowd()
    {
        const int count = 60;
        Func<int, double, Viewer> viewer = (i, step) => At(40 * (i % 8) + 25 * step, -40 * (i / 8))[0];
        List<Streamer> streamers = Enumerable.Range(0, count + 1)
                                       .Select(
                                           _ => new Streamer(client, Heights(500)))
                                       .ToList();
        List<HashSet<Tile>> held = streamers.ConvertAll(
            _ => new HashSet<Tile>());
        var edited = new HashSet<int>();
        Func<bool> pollAll = () =>
            streamers
                .Select((streamer, i) =>
                        {
                            ViewChanges changes = streamer.Poll(3);
                            Check(changes.Removed.All(held[i].Remove) && changes.Added.All(held[i].Add),
                                  "changes match what is held");
                            Check(!changes.Added.Any(tile => held[i].Any(other => other != tile &&
                                                                             other.Address.Overlaps(tile.Address))),
                                  "no overlap");
                            Check(!streamer.Status.Covered || streamer.HeightAt(viewer(i % count, 2).Position) != null,
                                  "no hole");
                            Check(streamer.Status.Error == null, streamer.Status.Error?.Message);
                            if (changes.Edited) edited.Add(i);
                            return streamer.Status.Complete;
                        })
                .ToList()
                .All(complete => complete);

        for (int step = 0; step < 5; ++step)
        {
            for (int i = 0; i < count; ++i) streamers[i].SetViewers(new[] { viewer(i, step) });
            streamers[count].SetViewers(Enumerable.Range(0, count).Select(i => viewer(i, step)).ToList());
            Until(pollAll);
        }
        var middle = new Point(240, -140);
        ulong revision =
            client
                .ApplyEditsAsync(new[] { Edit.Toml("[[height]]\ntype = 'constant'\nblend = 'replace'\nheight = 77\n" +
                                                   "where = { circle = { center = [240, -140], radius = 30 } }") })
                .Result.Revision.Number;
        Until(() => pollAll() && streamers.All(streamer => streamer.Status.Revision.Number == revision));
        Check(edited.Count == count + 1 && streamers.All(streamer => streamer.HeightAt(middle) == 77),
              "all see the edit");
        List<Tile> streamed = held[count].ToList();
        Tile[] asked =
            client
                .GetTilesAsync(client.GetWorldAsync().Result,
                               streamed.ConvertAll(tile => new TileQuery { Kind = tile.Kind, Address = tile.Address }))
                .Result;
        Check(streamed.Zip(asked, (a, b) => a.Heights.SequenceEqual(b.Heights)).All(same => same),
              "streamed tiles are the server's");
    }

    private static void Budget()
    {
        ViewSettings settings = Heights(4000);
        settings.BudgetBytes = 40 * 65 * 65 * 4;
        var streamer = new Streamer(client, settings);
        for (int jump = 0; jump < 4; ++jump)
        {
            streamer.SetViewers(At(3000 * jump, 0));
            Thread.Sleep(150); // A game that is slow to poll.
            if (jump % 2 == 0) Settle(streamer);
        }
        Settle(streamer);
        Check(streamer.Status.Scale < 1 && streamer.Status.ReceivedTileBytes > 2 * settings.BudgetBytes,
              "the budget binds");
        Check(streamer.Status.PeakHeldBytes <= settings.BudgetBytes, "the budget holds");
    }

    private static void Guarded()
    {
        Func<Action, int> code = action => ((TerraneException)Refusal(action)).Code;
        Check(code(() => client.GetWorldAsync().Wait()) == TerraneException.Unauthenticated, "no token");
        var streamer = new Streamer(client, Heights(100));
        streamer.SetViewers(At(0, 0));
        Until(() => streamer.Status.Error?.Code == TerraneException.Unauthenticated);
        client.Token = Environment.GetEnvironmentVariable("READER") + "\n";
        Settle(streamer);
        Print("heights", Fetch(0, new Dictionary<TileAddress, string[]>())[0].Update.Heights);
        Edit[] wall = { Edit.Obstacle(new Point(5, 5), 1, 1, 1) };
        Check(code(() => client.ApplyEditsAsync(wall).Wait()) == TerraneException.PermissionDenied, "too weak a token");
        client.Token = Environment.GetEnvironmentVariable("WRITER");
        Check(client.ApplyEditsAsync(wall).Result.Revision.Number == 2, "an edit");
    }

    // As the editor's window gets its token. Says why a call and a stream fail.
    private static void Tool()
    {
        client.UseEnvironment();
        Console.WriteLine(Refusal(() => client.GetWorldAsync().Wait()).Message);
        var streamer = new Streamer(client, Heights(100));
        streamer.SetViewers(At(0, 0));
        Until(() => streamer.Status.Error != null);
        Console.WriteLine(streamer.Status.Error.Message);
    }

    private static void Replicas()
    {
        var streamer = new Streamer(client, Heights(100));
        streamer.SetViewers(At(-5000, 9000));
        for (int i = 0; i < 20; ++i)
        {
            ulong written =
                client.ApplyEditsAsync(new[] { Edit.Obstacle(new Point(i, 5), 1, 1, 1) }).Result.Revision.Number;
            Check(written == (ulong)i + 2, "each edit applies once");
            Check(client.GetWorldAsync().Result.Revision.Number == written, "it reads its own edit");
            if (i == 10) Console.WriteLine("halfway");
        }
        Until(() => streamer.Poll() != null && streamer.Status.Revision.Number == 21);
    }

    private static void Resume()
    {
        var streamer = new Streamer(client, Heights(500));
        streamer.SetViewers(At(0, 0));
        Settle(streamer);
        long received = streamer.Status.ReceivedTileBytes;
        Console.WriteLine("loaded");
        Until(() => streamer.Status.Error != null);
        Check(streamer.Poll().Removed.Count == 0 && streamer.HeightAt(new Point(5, 5)) != null, "tiles stay meanwhile");
        Console.WriteLine("lost");
        streamer.SetViewers(At(0.5, 0));
        Settle(streamer);
        Check(streamer.Status.Error == null && streamer.Status.ReceivedTileBytes == received,
              "nothing is fetched again");
    }

    private static void Silence()
    {
        ViewSettings settings = Heights(100);
        settings.SilenceDeadline = TimeSpan.FromSeconds(3);
        var streamer = new Streamer(client, settings);
        streamer.SetViewers(At(0, 0));
        Settle(streamer);
        DateTime idleUntil = DateTime.UtcNow.AddSeconds(4);
        Until(() => streamer.Status.Error != null || DateTime.UtcNow > idleUntil);
        Console.WriteLine(streamer.Status.Error?.Message ?? "idle");
        Until(() => streamer.Status.Error != null);
        Console.WriteLine(streamer.Status.Error.Message);
        Until(() => streamer.Status.Error == null);
    }

    // For each triangle: its area times its outward normal, and then its middle.
    private static IEnumerable<float[]> Faces(TerrainMesh mesh)
    {
        for (int i = 0; i < mesh.Triangles.Count; i += 3)
        {
            Float3 a = mesh.Vertices[mesh.Triangles[i]], b = mesh.Vertices[mesh.Triangles[i + 1]],
                   c = mesh.Vertices[mesh.Triangles[i + 2]];
            Float3 u = new Float3(b.X - a.X, b.Y - a.Y, b.Z - a.Z), v = new Float3(c.X - a.X, c.Y - a.Y, c.Z - a.Z);
            yield return new[] { (u.Y * v.Z - u.Z * v.Y) / 2, (u.Z * v.X - u.X * v.Z) / 2, (u.X * v.Y - u.Y * v.X) / 2,
                                 (a.X + b.X + c.X) / 3,       (a.Y + b.Y + c.Y) / 3,       (a.Z + b.Z + c.Z) / 3 };
        }
    }

    private static void Meshes()
    {
        TerrainUpdate terrain = Fetch(0, new Dictionary<TileAddress, string[]>())[0].Update;
        Print("water", Faces(terrain.Water).SelectMany(face => face));
        Print("slabs", Faces(terrain.Slabs).SelectMany(face => face));
    }

    private static void Village()
    {
        TerrainUpdate terrain = Fetch(0, new Dictionary<TileAddress, string[]>())[0].Update;
        TerrainSettlement village = terrain.Settlements.Single();
        Check(village.Name == "Weston" && village.Type == "west", "it has its name");
        Print("center", new[] { village.Position.X, village.Position.Y, village.Position.Z });
        TerrainMesh.OfBuildings(terrain, species => species.Name == "hall", out TerrainMesh walls,
                                out TerrainMesh roofs);
        Print("faces", Faces(walls).Concat(Faces(roofs)).SelectMany(face => face));
        Print("ridge", new[] { roofs.Vertices[1].X, roofs.Vertices[1].Z, roofs.Vertices[2].X, roofs.Vertices[2].Z });
    }

    private static void Tunnel()
    {
        var ends = new[] { new WorldPosition(10, 1, 20), new WorldPosition(30, -9, 20) };
        client.ApplyEditsAsync(new[] { Edit.Carve(ends, 3, floor: 2) }).Wait();
        TerrainUpdate terrain = Fetch(0, new Dictionary<TileAddress, string[]>())[0].Update;
        Print("rock", Faces(terrain.Rock).SelectMany(face => face));
        Print("ground", terrain.Holes.Cast<bool>().Select(isGround => isGround ? 1 : 0));
    }

    private static void Layers()
    {
        TerrainUpdate terrain = Fetch(0, new Dictionary<TileAddress, string[]>())[0].Update;
        int[] surfaces = terrain.Surfaces;
        Print("alphamaps", TerrainArrays.KeepLayers(terrain.Alphamaps, ref surfaces, terrain.World, 2));
        Print("surfaces", surfaces);
        Print("counts", TerrainArrays.Counts(terrain.Details.Single(), terrain.World.Covers[0].Density));
    }

    private static void Waiting()
    {
        var streamer = new Streamer(client, Heights(500));
        streamer.SetViewers(At(0, 0));
        Until(() => streamer.Poll() != null && streamer.Status.Waiting);
        Console.WriteLine("behind " + streamer.Status.JoinersAhead);
        Settle(streamer);
        Check(!streamer.Status.Waiting, "the wait has ended");
    }

    private static void Terrains()
    {
        var streamer = new TerrainStreamer(
            client, new ViewSettings { ViewDistance = 500, Profile = "mobile", Compact = true }, new HeightRange(5, 6));
        var ranges = new Dictionary<TileAddress, HeightRange>();
        var skirts = new Dictionary<TileAddress, TerrainMesh>();
        var heights = new Dictionary<TileAddress, float[,]>();
        var trees = new Dictionary<TileAddress, TerrainTree[]>();
        int acrossLods = 0;
        foreach (double x in new[] { 0, 150, -70.0 })
        {
            streamer.Tiles.SetViewers(At(x, x / 2));
            Until(() =>
                  {
                      List<TerrainUpdate> updates = streamer.Poll();
                      foreach (TerrainUpdate update in updates ?? new List<TerrainUpdate>())
                      {
                          Check(heights.ContainsKey(update.Address) ||
                                    (update.Heights != null && update.Alphamaps != null),
                                "a new terrain is whole");
                          if (update.Removed)
                              Check(heights.Remove(update.Address) && trees.Remove(update.Address), "it was there");
                          if (update.Heights != null) heights[update.Address] = update.Heights;
                          if (update.Heights != null) ranges[update.Address] = update.Range;
                          if (update.Skirts != null) skirts[update.Address] = update.Skirts;
                          if (update.Trees != null) trees[update.Address] = update.Trees;
                      }
                      Check(heights.Keys.Select(address => ranges[address]).Distinct().Count() <= 1,
                            "all share one range");
                      if (updates != null) acrossLods += CheckEdges(heights);
                      return streamer.Complete;
                  });
            List<ulong> ids = trees.Values.SelectMany(all => all).Select(tree => tree.Source.Id).ToList();
            Check(ids.Count == ids.Distinct().Count(), "no tree is doubled");
            TileAddress under = streamer.Tiles.World.TileAt(At(x, x / 2)[0].Position, 0);
            Tile served = client
                              .GetTilesAsync(streamer.Tiles.World,
                                             new[] { new TileQuery { Kind = TileKind.Vegetation, Address = under } })
                              .Result[0];
            Check(served.Instances.Select(one => one.Id).SequenceEqual(trees[under].Select(tree => tree.Source.Id)) &&
                      ids.Count > 100,
                  "no tree is lost");
            Tile ground =
                client.GetTilesAsync(served.World, new[] { new TileQuery { Kind = TileKind.Height, Address = under } })
                    .Result[0];
            Check(Math.Abs(ranges[under].ToMetres(heights[under][32, 32]) - ground.Heights[32 * 65 + 32]) < 1e-3,
                  "the range has grown to hold the ground");
            foreach (TileAddress own in heights.Keys)
            {
                int sides = new[] { new[] { 1, 0 }, new[] { -1, 0 }, new[] { 0, 1 }, new[] { 0, -1 } }.Count(
                    step => heights.Keys.Any(
                        other => other.Lod != own.Lod && other.Touches(own) &&
                            other.Overlaps(new TileAddress(own.X + step[0], own.Z + step[1], own.Lod))));
                Check(skirts[own].Triangles.Count == 6 * 64 * sides, "a skirt hangs wherever LODs meet");
                float middle = 32 << own.Lod;
                Check(Faces(skirts[own]).All(face => face[0] * (face[3] - middle) + face[2] * (face[5] - middle) > 0),
                      "skirts face outwards");
            }
        }
        Check(acrossLods > 1000, "LODs met");
    }

    // Every border sample must lie on the border of each terrain that it touches. Returns how many touch a coarser one.
    private static int CheckEdges(Dictionary<TileAddress, float[,]> terrains)
    {
        int acrossLods = 0;
        foreach (TileAddress fine in terrains.Keys)
        {
            foreach (TileAddress coarse in terrains.Keys.Where(other => other.Lod >= fine.Lod && other.Touches(fine) &&
                                                                   !other.Equals(fine)))
            {
                for (int i = 0; i < 4 * 65; ++i)
                {
                    int x = i < 130 ? i % 65 : i / 65 % 2 * 64;
                    int y = i < 130 ? i / 65 * 64 : i % 65;
                    double ratio = 1 << (coarse.Lod - fine.Lod);
                    double u = ((fine.X * 64) + x) / ratio - (coarse.X * 64);
                    double v = ((coarse.Z + 1) * 64) - (((fine.Z + 1) * 64) - y) / ratio;
                    if (Math.Min(u, v) < 0 || Math.Max(u, v) > 64) continue;
                    float[,] theirs = terrains[coarse];
                    float between = (theirs[(int)v, (int)u] + theirs[(int)Math.Ceiling(v), (int)Math.Ceiling(u)]) / 2;
                    Check(Math.Abs(terrains[fine][y, x] - between) < 1e-6, $"{fine} meets {coarse}");
                    if (ratio > 1) ++acrossLods;
                }
            }
        }
        return acrossLods;
    }
}
