// The arrays and meshes that Unity would be given.
using System;
using System.Collections.Generic;
using System.Linq;
using Terrane;

internal static partial class ClientChecks
{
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
