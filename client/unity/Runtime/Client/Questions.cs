using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Terrane
{
    /// <summary>A place in the server's world metres: x east, y up and z south.</summary>
    public struct WorldPosition
    {
        public double X;
        public double Y;
        public double Z;

        public WorldPosition(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        internal static WorldPosition Read(V1.Position sent) => new WorldPosition(sent.X, sent.Y, sent.Z);

        internal static WorldPosition Read(V1.PathPoint sent) => new WorldPosition(sent.X, sent.Y, sent.Z);

        internal V1.Position Write() => new V1.Position { X = X, Y = Y, Z = Z };
    }

    /// <summary>query_service.proto explains the types in this file.</summary>
    public struct WorldRay
    {
        public WorldPosition From;
        public WorldPosition To;
        public bool Water;
        public bool GroundOnly;
        public ulong Ignore;

        internal V1.Ray Write() => new V1.Ray {
            From = From.Write(), To = To.Write(), Water = Water, GroundOnly = GroundOnly, Ignore = Ignore,
        };
    }

    public struct RayHit
    {
        /// <summary>None if the ray's ends are in sight of each other.</summary>
        public HitKind What;
        public WorldPosition Point;
        public double Distance;
        /// <summary>In the server's axes, like the point.</summary>
        public WorldPosition Normal;
        public int? Surface;
        public ulong Id;
        public int? Species;

        internal static RayHit Read(V1.RayHit sent) => new RayHit {
            What = sent.What,
            Point = WorldPosition.Read(sent.Point),
            Distance = sent.Distance,
            Normal = new WorldPosition(sent.Normal.X, sent.Normal.Y, sent.Normal.Z),
            Surface = sent.HasSurface ? sent.Surface : (int?)null,
            Id = sent.Id,
            Species = sent.HasSpecies ? sent.Species : (int?)null,
        };
    }

    /// <summary>A rectangle on the map, by two opposite corners.</summary>
    public struct MapArea
    {
        public Point Min;
        public Point Max;

        internal V1.Box Write() => new V1.Box { Min = Min.Write(), Max = Max.Write() };
    }

    public struct FindQuery
    {
        public string[] Species;
        public V1.SpeciesKind[] Kinds;
        public V1.FeatureKind[] Features;
        public Point? Near;
        public double Within;
        public MapArea? Area;
        public uint Count;

        internal V1.FindQuery Write() => new V1.FindQuery {
            Species = Species, Kinds = Kinds,        Features = Features, Near = Near?.Write(),
            Within = Within,   Area = Area?.Write(), Count = Count,
        };
    }

    public struct ExplainQuery
    {
        public string Species;
        public string Surface;
        public Point At;
        public MapArea? Area;

        internal V1.ExplainQuery Write() => new V1.ExplainQuery {
            Species = Species,
            Surface = Surface,
            At = At.Write(),
            Area = Area?.Write(),
        };
    }

    /// <summary>Each of these answers all its questions from the newest revision, in order.</summary>
    public sealed partial class TerraneClient
    {
        public async Task<RayHit[]> CastRaysAsync(IList<WorldRay> rays,
                                                  CancellationToken cancel = default(CancellationToken))
        {
            var request = new V1.CastRaysRequest { World = World, Rays = rays.Select(ray => ray.Write()).ToArray() };
            V1.CastRaysResponse reply = await AskAsync<V1.CastRaysResponse>(
                                            "QueryService/CastRays", request, wanted => request.Revision = wanted,
                                            rays.Select(ray => new Point(ray.From.X, ray.From.Z)), cancel)
                                            .ConfigureAwait(false);
            return Answers(Array.ConvertAll(reply.Hits, RayHit.Read), rays.Count, reply.Revision);
        }

        public async Task<V1.FindResult[]> FindAsync(IList<FindQuery> queries,
                                                     CancellationToken cancel = default(CancellationToken))
        {
            var request =
                new V1.FindRequest { World = World, Queries = queries.Select(query => query.Write()).ToArray() };
            IEnumerable<Point> places = queries.Select(query => query.Near ?? query.Area.GetValueOrDefault().Min);
            V1.FindResponse reply = await AskAsync<V1.FindResponse>("QueryService/Find", request,
                                                                    wanted => request.Revision = wanted, places, cancel)
                                        .ConfigureAwait(false);
            return Answers(reply.Results, queries.Count, reply.Revision);
        }

        public async Task<V1.Explanation[]> ExplainAsync(IList<ExplainQuery> queries,
                                                         CancellationToken cancel = default(CancellationToken))
        {
            var request =
                new V1.ExplainRequest { World = World, Queries = queries.Select(query => query.Write()).ToArray() };
            V1.ExplainResponse reply =
                await AskAsync<V1.ExplainResponse>("QueryService/Explain", request, wanted => request.Revision = wanted,
                                                   queries.Select(query => query.Area?.Min ?? query.At), cancel)
                    .ConfigureAwait(false);
            return Answers(reply.Explanations, queries.Count, reply.Revision);
        }

        private T[] Answers<T>(T[] answers, int asked, V1.Revision revision)
        {
            if (answers.Length != asked) throw TerraneException.Broken("too many or too few answers");
            Note(Revision.Read(revision));
            return answers;
        }
    }
}
