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

        public Feed(TileKind kind, double reach = 0) : this()
        {
            Query.Kind = kind;
            Reach = reach;
        }
    }

    public struct Viewer
    {
        public Point Position;
        public double HeightAboveGround;
        public Point Velocity;

        internal ProtoWriter Write() =>
            new ProtoWriter().Message(1, Position.Write()).Double(2, HeightAboveGround).Message(3, Velocity.Write());
    }

    public sealed class ViewSettings
    {
        public List<Feed> Feeds = new List<Feed>();
        public string Profile;
        public double ViewDistance;
        public double UnloadDistance;
        public double DetailDistance;
        public int MinLod;
        /// <summary>For the values of all the tiles in the streamer, polled or not.</summary>
        public long BudgetBytes = 512L << 20;

        internal byte[] Write(string world)
        {
            ProtoWriter settings = new ProtoWriter()
                                       .Text(1, world)
                                       .Text(3, Profile)
                                       .Double(4, ViewDistance)
                                       .Double(5, UnloadDistance)
                                       .Double(6, DetailDistance)
                                       .Int(7, MinLod)
                                       .Unsigned(9, (ulong)BudgetBytes);
            foreach (Feed feed in Feeds)
            {
                settings.Message(
                    2, new ProtoWriter().Text(1, feed.Name).Message(2, feed.Query.Write()).Double(3, feed.Reach));
            }
            return settings.ToArray();
        }
    }
}
