using System;
using System.Collections.Generic;

namespace Terrane
{
    /// <summary>One kind of tile to stream. stream_service.proto explains these three types; 0 or null is the
    /// default.</summary>
    public struct Feed
    {
        public string Name;
        public TileQuery Query;
        public double Reach;
        public bool WithoutSkirts;

        public Feed(TileKind kind, double reach = 0) : this()
        {
            Query.Kind = kind;
            Reach = reach;
        }

        internal V1.Feed Write() => new V1.Feed { Name = Name, Query = Query.Write(), Reach = Reach,
                                                  WithoutSkirts = WithoutSkirts };
    }

    public struct Viewer
    {
        public Point Position;
        public double HeightAboveGround;
        public Point Velocity;

        // Within 4 m, and 4 m/s.
        internal bool IsNear(Viewer other) => IsNear(Position, other.Position) &&
            IsNear(Velocity, other.Velocity) && Math.Abs(HeightAboveGround - other.HeightAboveGround) < 4;

        private static bool IsNear(Point a, Point b) => (a.X - b.X) * (a.X - b.X) + (a.Z - b.Z) * (a.Z - b.Z) < 4 * 4;

        internal V1.Viewer Write() => new V1.Viewer { Position = Position.Write(),
                                                      HeightAboveGround = HeightAboveGround,
                                                      Velocity = Velocity.Write() };
    }

    public sealed class ViewSettings
    {
        public List<Feed> Feeds = new List<Feed>();
        public string Profile;
        public double ViewDistance;
        public double UnloadDistance;
        public double DetailDistance;
        public int MinLod;
        /// <summary>A small share of the bytes, for a small error above LOD 0: see docs/packing.md.</summary>
        public bool Compact;
        /// <summary>For the values of all the tiles in the streamer, polled or not.</summary>
        public long BudgetBytes = 512L << 20;
        /// <summary>A link that has not answered for this long is given up, and another is made.</summary>
        public TimeSpan SilenceDeadline = TimeSpan.FromSeconds(15);

        internal V1.ViewSettings Write(string world) => new V1.ViewSettings {
            World = world,
            Feeds = Feeds.ConvertAll(feed => feed.Write()).ToArray(),
            Profile = Profile,
            ViewDistance = ViewDistance,
            UnloadDistance = UnloadDistance,
            DetailDistance = DetailDistance,
            MinLod = MinLod,
            Encoding = Compact ? V1.Encoding.Compact : V1.Encoding.Plain,
            BudgetBytes = (ulong)BudgetBytes,
        };
    }
}
