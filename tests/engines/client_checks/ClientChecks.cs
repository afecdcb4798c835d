// Drives the C# client against a real server. test_unity.py names a scenario, which is a method in one of the files
// beside this, and reads what it prints.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Threading;
using Terrane;

internal static partial class ClientChecks
{
    private static readonly HeightRange Range = new HeightRange(-100, 300);
    private static TerraneClient client;

    private static void Main(string[] arguments)
    {
        client = new TerraneClient(arguments[1]) { Author = "Zoë" };
        const BindingFlags anyCase = BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.IgnoreCase;
        typeof(ClientChecks).GetMethod(arguments[0], anyCase).Invoke(null, null);
        Program.Exit();
    }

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
}
