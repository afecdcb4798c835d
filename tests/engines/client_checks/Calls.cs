// Single calls: tiles, edits and questions.
using System;
using System.Collections.Generic;
using System.Linq;
using Terrane;

internal static partial class ClientChecks
{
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
}
