// Tokens, replicas, and servers that are lost.
using System;
using System.Collections.Generic;
using Terrane;

internal static partial class ClientChecks
{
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
}
