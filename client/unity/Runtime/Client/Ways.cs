using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Terrane
{
    /// <summary>Where an agent stands. Of several levels, it means the one nearest to Y, or else the
    /// lowest.</summary>
    public struct PathEnd
    {
        public Point At;
        public double? Y;

        public static implicit operator PathEnd(Point at) => new PathEnd { At = at };

        public static implicit operator PathEnd(WorldPosition at) => new PathEnd { At = new Point(at.X, at.Z),
                                                                                   Y = at.Y };

        internal V1.PathEnd Write()
        {
            var end = new V1.PathEnd { X = At.X, Z = At.Z };
            if (Y != null) end.Y = Y.Value;
            return end;
        }
    }

    /// <summary>navigation_service.proto and site_service.proto explain the types in this file.</summary>
    public struct PathQuery
    {
        public PathEnd From;
        public PathEnd To;
        public double DetailDistance;
        public int MaxTiles;

        internal V1.PathQuery Write() => new V1.PathQuery {
            From = From.Write(),
            To = To.Write(),
            DetailDistance = DetailDistance,
            MaxTiles = MaxTiles,
        };
    }

    public struct NavPath
    {
        public PathOutcome Outcome;
        public WorldPosition[] Points;
        public WorldPosition[] Route;
        public bool Doubtful;

        internal static NavPath Read(V1.Path sent) => new NavPath {
            Outcome = sent.Outcome,
            Points = Array.ConvertAll(sent.Points, WorldPosition.Read),
            Route = Array.ConvertAll(sent.Route, WorldPosition.Read),
            Doubtful = sent.Doubtful,
        };
    }

    public struct SiteQuery
    {
        public string Mask;
        public Point Near;
        public double Within;
        public int Count;
        public double Spacing;
        public float LeastScore;
        public ulong Seed;
        public PathEnd? ReachableFrom;
        public string Agent;
    }

    /// <summary>An empty agent is the world's first.</summary>
    public sealed partial class TerraneClient
    {
        public async Task<NavPath[]> FindPathsAsync(IList<PathQuery> queries, string agent = "",
                                                    CancellationToken cancel = default(CancellationToken))
        {
            var request = new V1.FindPathsRequest { World = World, Agent = agent,
                                                    Paths = queries.Select(query => query.Write()).ToArray() };
            V1.FindPathsResponse reply =
                await AskAsync<V1.FindPathsResponse>("NavigationService/FindPaths", request,
                                                     wanted => request.Revision = wanted,
                                                     queries.Select(query => query.From.At), cancel)
                    .ConfigureAwait(false);
            return Answers(Array.ConvertAll(reply.Paths, NavPath.Read), queries.Count, reply.Revision);
        }

        /// <summary>The nearest place on the navmesh to each, or null. By default it looks as far as a Detour
        /// tile is wide.</summary>
        public async Task<WorldPosition?[]> FindWalkableAsync(IList<PathEnd> places, double within = 0,
                                                              string agent = "",
                                                              CancellationToken cancel = default(CancellationToken))
        {
            var request = new V1.FindWalkableRequest { World = World, Agent = agent, Within = within,
                                                       Places = places.Select(place => place.Write()).ToArray() };
            V1.FindWalkableResponse reply =
                await AskAsync<V1.FindWalkableResponse>("NavigationService/FindWalkable", request,
                                                        wanted => request.Revision = wanted,
                                                        places.Select(place => place.At), cancel)
                    .ConfigureAwait(false);
            Converter<V1.Walkable, WorldPosition?> read = one =>
                one.HasPoint ? WorldPosition.Read(one.Point) : default(WorldPosition?);
            return Answers(Array.ConvertAll(reply.Places, read), places.Count, reply.Revision);
        }

        /// <summary>Places that the agent can walk to. None if there is no walkable ground near the start.</summary>
        public async Task<WorldPosition[]> FindRandomPointsAsync(PathEnd from, double within, int count, ulong seed = 0,
                                                                 string agent = "",
                                                                 CancellationToken cancel = default(CancellationToken))
        {
            var request = new V1.FindRandomPointsRequest { World = World,   Agent = agent, From = from.Write(),
                                                           Within = within, Count = count, Seed = seed };
            V1.FindRandomPointsResponse reply = await AskAsync<V1.FindRandomPointsResponse>(
                                                    "NavigationService/FindRandomPoints", request,
                                                    wanted => request.Revision = wanted, new[] { from.At }, cancel)
                                                    .ConfigureAwait(false);
            Note(Revision.Read(reply.Revision));
            return Array.ConvertAll(reply.Points, WorldPosition.Read);
        }

        public async Task<V1.FindSitesResponse> FindSitesAsync(SiteQuery query,
                                                               CancellationToken cancel = default(CancellationToken))
        {
            var request = new V1.FindSitesRequest {
                World = World,
                Mask = query.Mask,
                Near = query.Near.Write(),
                Within = query.Within,
                Count = query.Count,
                Spacing = query.Spacing,
                LeastScore = query.LeastScore,
                Seed = query.Seed,
                ReachableFrom = query.ReachableFrom?.Write(),
                Agent = query.Agent,
            };
            V1.FindSitesResponse reply =
                await AskAsync<V1.FindSitesResponse>("SiteService/FindSites", request,
                                                     wanted => request.Revision = wanted, new[] { query.Near }, cancel)
                    .ConfigureAwait(false);
            Note(Revision.Read(reply.Revision));
            return reply;
        }
    }
}
