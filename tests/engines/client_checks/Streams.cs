// Streams: many at once, within a budget, and while they wait to join.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Terrane;

internal static partial class ClientChecks
{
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

    private static void Waiting()
    {
        var streamer = new Streamer(client, Heights(500));
        streamer.SetViewers(At(0, 0));
        Until(() => streamer.Poll() != null && streamer.Status.Waiting);
        Console.WriteLine("behind " + streamer.Status.JoinersAhead);
        Settle(streamer);
        Check(!streamer.Status.Waiting, "the wait has ended");
    }
}
