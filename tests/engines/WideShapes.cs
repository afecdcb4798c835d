// Indexes a rays tile of so many triangles, each as wide as the tile, and prints the longest list or the refusal.
// It is compiled with the client's sources, since no server sends such a tile.
using System;
using System.Linq;
using Terrane;

internal static class WideShapes
{
    private static void Main(string[] arguments)
    {
        const int samples = 1025 * 1025;
        var volume = new Volume {
            Positions = new float[] { 0, 0, 0, 1024, 0, 0, 0, 0, 1024 },
            Indices = Enumerable.Range(0, 3 * int.Parse(arguments[0])).Select(i => (uint)(i % 3)).ToArray(),
            PoolCells = new uint[0],
        };
        try
        {
            var tile = new RaysTile(1024, 1, new float[samples], new byte[samples], null, new RaySolid[0],
                                    new RaySlab[0], volume);
            Console.WriteLine(tile.Faces.Max(faces => faces.Count));
        }
        catch (TerraneException refusal)
        {
            Console.WriteLine(refusal.Message);
        }
    }
}
