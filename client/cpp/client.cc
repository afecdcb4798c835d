#include "client/cpp/client.h"

#include <algorithm>
#include <numeric>

#include "client/cpp/channel.h"
#include "client/cpp/messages.h"
#include "client/cpp/regions.h"
#include "client/cpp/retries.h"
#include "client/cpp/seen_revisions.h"
#include "client/cpp/tile_assembler.h"
#include "core/base/status_macros.h"
#include "proto/codec/place_codec.h"
#include "proto/codec/query_codec.h"
#include "proto/codec/tile_codec.h"
#include "proto/codec/way_codec.h"

namespace terrane::client {
namespace {

// Well within a server's limits on tiles and bytes, and enough that the pause between calls is lost.
constexpr size_t kTilesPerCall = 8192;

constexpr const char* kGetWorld = "/terrane.v1.WorldService/GetWorld";

template <class Request>
Request StartRequest(const ReadOptions& options) {
  Request request;
  request.set_world(options.world);
  request.set_priority(options.bulk ? v1::PRIORITY_BULK : v1::PRIORITY_PLAYER);
  return request;
}

v1::GetTilesRequest MakeRequest(std::span<const TileQuery> queries, std::span<const size_t> wanted,
                                const ReadOptions& options) {
  auto request = StartRequest<v1::GetTilesRequest>(options);
  request.set_encoding(EncodingOf(options));
  request.set_headers_only(options.headers_only);
  for (const size_t index : wanted) *request.add_tiles() = terrane::ToProto(queries[index]);
  return request;
}

absl::Status CheckOutcome(v1::PathOutcome outcome) {
  if (outcome != v1::PATH_OUTCOME_UNSPECIFIED && v1::PathOutcome_IsValid(outcome)) return absl::OkStatus();
  return absl::DataLossError("the server sent an unknown outcome for a path");
}

}  // namespace

// The calls that one read takes: which revision each asks for, and whether another follows a failure.
class Client::Reading {
 public:
  // With `ask_store`, it asks for the newest in the store, and not for at least what has been seen.
  Reading(const Client& client, const ReadOptions& options, bool ask_store = false)
      : channel_(*client.channel_),
        seen_(*client.seen_),
        world_(options.world),
        pinned_(options.revision),
        ask_store_(ask_store),
        // A number without its hash may be one that no world has had.
        retries_(channel_, pinned_ && pinned_->hash.empty() ? options.patience / 10 : options.patience) {
    if (!pinned_ && !ask_store_ && seen_.NeedsDefaultName(world_)) LearnDefaultName();
  }

  template <class Request>
  void Select(Request& request) {
    request.clear_revision();
    floor_ = pinned_ || ask_store_ ? std::nullopt : seen_.Newest(world_);
    if (pinned_) {
      Copy(*pinned_, *request.mutable_revision()->mutable_exactly());
    } else if (floor_ || ask_store_) {
      Copy(floor_.value_or(Revision{}), *request.mutable_revision()->mutable_at_least());
    }
  }

  // The rest of the read is from this revision.
  void Got(const Revision& revision) {
    retries_.NoteProgress();
    seen_.Note(world_, revision);
    pinned_ = revision;
    floor_.reset();
  }

  bool Again(const absl::Status& ended) {
    if (!floor_ || !absl::IsFailedPrecondition(ended)) return retries_.Again(ended);
    seen_.Forget(world_);  // It has been made again, or restored.
    ask_store_ = true;
    return true;
  }

  template <class Request, class Response>
  absl::Status Call(const std::string& path, Request& request, Response& response,
                    const std::string& region) {
    absl::Status ended;
    do {
      Select(request);
      ended = channel_.Call(path, request, response, region);
    } while (Again(ended));
    return ended;
  }

  // Asks `most` questions in each call. `place_of` gives the point that one is about.
  template <class Answer, class Question, class Request, class Response, class Asked, class Answered,
            class PlaceOf>
  absl::StatusOr<std::vector<Answer>> AskAll(const std::string& path, std::span<const Question> questions,
                                             size_t most, const ReadOptions& options,
                                             Asked* (Request::*add_question)(),
                                             Answered* (Response::*answers_of)(), PlaceOf place_of) {
    std::vector<Answer> answers;
    while (answers.size() < questions.size()) {
      const auto batch = questions.subspan(answers.size(), std::min(most, questions.size() - answers.size()));
      auto request = StartRequest<Request>(options);
      for (const Question& question : batch) Copy(question, *(request.*add_question)());
      Response response;
      TERRANE_RETURN_IF_ERROR(Call(path, request, response, RegionOf(place_of(batch.front()))));
      const Answered& answered = *(response.*answers_of)();
      if (std::cmp_not_equal(answered.size(), batch.size()))
        return absl::DataLossError("the server did not answer every question");
      Copy(answered, answers);
      Got(Read(response.revision()));
    }
    return answers;
  }

 private:
  void LearnDefaultName() {
    v1::GetWorldResponse response;
    const absl::Status ended =
        Retries(channel_).Run([&] { return channel_.Call(kGetWorld, v1::GetWorldRequest(), response); });
    if (!absl::IsUnavailable(ended)) seen_.NameDefault(response.world().name());
  }

  Channel& channel_;
  SeenRevisions& seen_;
  const std::string world_;
  std::optional<Revision> pinned_;
  std::optional<Revision> floor_;  // What the last call asked for at least.
  bool ask_store_;
  Retries retries_;
};

Client::Client(std::shared_ptr<Channel> channel)
    : channel_(std::move(channel)), seen_(std::make_shared<SeenRevisions>()) {}

absl::StatusOr<Client> Client::Connect(const std::string& server, const ConnectOptions& options) {
  TERRANE_ASSIGN_OR_RETURN(std::shared_ptr<Channel> channel,
                           Channel::Open(server, options.timeout, options.credentials));
  return Client(std::move(channel));
}

int Client::replicas() const { return channel_->replicas(); }

absl::StatusOr<std::vector<WorldDescription>> Client::ListWorlds(size_t at_most) const {
  constexpr size_t kPageSize = 1000;
  std::vector<WorldDescription> worlds;
  for (v1::ListWorldsRequest request; worlds.size() < at_most;) {
    request.set_page_size(std::min(at_most - worlds.size(), kPageSize));
    v1::ListWorldsResponse page;
    TERRANE_RETURN_IF_ERROR(Retries(*channel_).Run(
        [&] { return channel_->Call("/terrane.v1.WorldService/ListWorlds", request, page); }));
    for (const v1::World& world : page.worlds()) {
      const bool is_behind = seen_->MayBeAfter(world.name(), world.revision().number());
      TERRANE_ASSIGN_OR_RETURN(worlds.emplace_back(),
                               is_behind ? GetWorld(world.name()) : ToDescription(world));
      seen_->Note(world.name(), worlds.back().revision);
    }
    if (page.next_page_token().empty()) break;
    request.set_page_token(page.next_page_token());
  }
  return worlds;
}

absl::StatusOr<WorldDescription> Client::GetWorld(const std::string& name,
                                                  const std::optional<Revision>& revision) const {
  v1::GetWorldRequest request;
  request.set_world(name);
  v1::GetWorldResponse response;
  const auto read = [&](bool ask_store) {
    return Reading(*this, {.world = name, .revision = revision}, ask_store)
        .Call(kGetWorld, request, response, "");
  };
  TERRANE_RETURN_IF_ERROR(read(/*ask_store=*/true));
  if (name.empty()) seen_->NameDefault(response.world().name());
  // A replica that cannot reach the store gives what it has.
  if (!revision && seen_->MayBeAfter(name, response.world().revision().number()))
    TERRANE_RETURN_IF_ERROR(read(/*ask_store=*/false));
  seen_->Note(name, Read(response.world().revision()));
  return ToDescription(response.world());
}

absl::StatusOr<Tile> Client::GetTile(const TileQuery& query, const ReadOptions& options) const {
  absl::StatusOr<Tile> result;
  TERRANE_RETURN_IF_ERROR(GetTiles({&query, 1}, options, [&result](size_t, absl::StatusOr<Tile> tile) {
    result = std::move(tile);
    return absl::OkStatus();
  }));
  return result;
}

absl::Status Client::GetTiles(std::span<const TileQuery> queries, const ReadOptions& options,
                              const TileReceiver& receive) const {
  Reading reading(*this, options);
  std::vector<bool> received(queries.size());
  for (size_t first = 0; first < queries.size(); first += kTilesPerCall) {
    std::vector<size_t> wanted(std::min(kTilesPerCall, queries.size() - first));
    std::iota(wanted.begin(), wanted.end(), first);
    while (!wanted.empty()) {
      v1::GetTilesRequest request = MakeRequest(queries, wanted, options);
      reading.Select(request);
      TileAssembler assembler(wanted.size());
      const TileReceiver receive_in_call = [&](size_t index, absl::StatusOr<Tile> tile) {
        received[wanted[index]] = true;
        reading.Got(assembler.revision().value_or(Revision{}));
        return receive(wanted[index], std::move(tile));
      };
      v1::GetTilesResponse response;
      absl::Status own_error;
      const absl::Status ended = channel_->Stream(
          "/terrane.v1.TileService/GetTiles", request, response,
          [&] { return own_error = assembler.Add(std::move(response), receive_in_call); },
          RegionOf(queries[wanted.front()].address));
      TERRANE_RETURN_IF_ERROR(own_error);
      if (ended.ok()) TERRANE_RETURN_IF_ERROR(assembler.Finish());
      std::erase_if(wanted, [&received](size_t index) { return received[index]; });
      if (!wanted.empty() && !reading.Again(ended)) return ended;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Probe>> Client::Probe(std::span<const Point> points,
                                                 const ReadOptions& options) const {
  return Reading(*this, options)
      .AskAll<terrane::Probe>("/terrane.v1.PlaceService/Probe", points, kMaxProbePoints, options,
                              &v1::ProbeRequest::add_points, &v1::ProbeResponse::mutable_probes,
                              std::identity());
}

absl::StatusOr<std::vector<RayHit>> Client::CastRays(std::span<const Ray> rays,
                                                     const ReadOptions& options) const {
  return Reading(*this, options)
      .AskAll<RayHit>("/terrane.v1.QueryService/CastRays", rays, kMaxRays, options,
                      &v1::CastRaysRequest::add_rays, &v1::CastRaysResponse::mutable_hits,
                      [](const Ray& ray) {
                        return Point{ray.from.x, ray.from.z};
                      });
}

absl::StatusOr<std::vector<FindResult>> Client::Find(std::span<const FindQuery> queries,
                                                     const ReadOptions& options) const {
  return Reading(*this, options)
      .AskAll<FindResult>(
          "/terrane.v1.QueryService/Find", queries, kMaxFindQueries, options, &v1::FindRequest::add_queries,
          &v1::FindResponse::mutable_results,
          [](const FindQuery& query) { return query.near.value_or(query.area.value_or(Box{}).min); });
}

absl::StatusOr<std::vector<Explanation>> Client::Explain(std::span<const ExplainQuery> queries,
                                                         const ReadOptions& options) const {
  return Reading(*this, options)
      .AskAll<Explanation>("/terrane.v1.QueryService/Explain", queries, kMaxExplainQueries, options,
                           &v1::ExplainRequest::add_queries, &v1::ExplainResponse::mutable_explanations,
                           [](const ExplainQuery& query) { return query.area ? query.area->min : query.at; });
}

template <class Response, class Request>
absl::StatusOr<Response> Client::AskAbout(Point place, const std::string& method, Request request,
                                          const ReadOptions& options) const {
  request.MergeFrom(StartRequest<Request>(options));
  Response response;
  Reading reading(*this, options);
  TERRANE_RETURN_IF_ERROR(reading.Call("/terrane.v1." + method, request, response, RegionOf(place)));
  reading.Got(Read(response.revision()));
  return response;
}

absl::StatusOr<Environment> Client::GetEnvironment(const EnvironmentQuery& query,
                                                   const ReadOptions& options) const {
  TERRANE_ASSIGN_OR_RETURN(
      auto response, AskAbout<v1::GetEnvironmentResponse>(query.point, "PlaceService/GetEnvironment",
                                                          CopyAs<v1::GetEnvironmentRequest>(query), options));
  if (!v1::Season_IsValid(response.season())) response.clear_season();
  return CopyAs<Environment>(response);
}

absl::StatusOr<NavPath> Client::FindPath(const PathEnd& from, const PathEnd& to, const std::string& agent,
                                         const ReadOptions& options) const {
  return FindRoute({from, to}, agent, options);
}

absl::StatusOr<NavPath> Client::FindRoute(const PathQuery& query, const std::string& agent,
                                          const ReadOptions& options) const {
  v1::FindPathRequest request;
  request.set_agent(agent);
  Copy(query.from.at, *request.mutable_from());
  Copy(query.to.at, *request.mutable_to());
  if (query.from.y) request.set_from_y(*query.from.y);
  if (query.to.y) request.set_to_y(*query.to.y);
  request.set_detail_distance(query.detail_distance);
  request.set_max_tiles(query.max_tiles);
  TERRANE_ASSIGN_OR_RETURN(
      const auto response,
      AskAbout<v1::FindPathResponse>(query.from.at, "NavigationService/FindPath", request, options));
  TERRANE_RETURN_IF_ERROR(CheckOutcome(response.outcome()));
  return CopyAs<NavPath>(response);
}

absl::StatusOr<std::vector<NavPath>> Client::FindPaths(std::span<const PathQuery> queries,
                                                       const std::string& agent,
                                                       const ReadOptions& options) const {
  v1::FindPathsRequest request;
  request.set_agent(agent);
  for (const PathQuery& query : queries) Copy(query, *request.add_paths());
  const Point place = queries.empty() ? Point{} : queries.front().from.at;
  TERRANE_ASSIGN_OR_RETURN(const auto response, AskAbout<v1::FindPathsResponse>(
                                                    place, "NavigationService/FindPaths", request, options));
  if (response.paths_size() != request.paths_size())
    return absl::DataLossError("the server did not answer for every path");
  for (const v1::Path& path : response.paths()) TERRANE_RETURN_IF_ERROR(CheckOutcome(path.outcome()));
  return CopyAs<NavPaths>(response).paths;
}

absl::StatusOr<std::vector<Walkable>> Client::FindWalkable(std::span<const PathEnd> places, double within,
                                                           const std::string& agent,
                                                           const ReadOptions& options) const {
  v1::FindWalkableRequest request;
  request.set_agent(agent);
  request.set_within(within);
  for (const PathEnd& place : places) Copy(place, *request.add_places());
  const Point place = places.empty() ? Point{} : places.front().at;
  TERRANE_ASSIGN_OR_RETURN(
      const auto response,
      AskAbout<v1::FindWalkableResponse>(place, "NavigationService/FindWalkable", request, options));
  if (response.places_size() != request.places_size())
    return absl::DataLossError("the server did not answer for every place");
  return CopyAs<WalkablePlaces>(response).places;
}

absl::StatusOr<std::vector<PathPoint>> Client::FindRandomPoints(const RandomPointsQuery& query,
                                                                const std::string& agent,
                                                                const ReadOptions& options) const {
  auto request = CopyAs<v1::FindRandomPointsRequest>(query);
  request.set_agent(agent);
  TERRANE_ASSIGN_OR_RETURN(const auto response,
                           AskAbout<v1::FindRandomPointsResponse>(
                               query.from.at, "NavigationService/FindRandomPoints", request, options));
  return CopyAs<PathPoints>(response).points;
}

absl::StatusOr<FoundSites> Client::FindSites(const SiteQuery& query, const ReadOptions& options) const {
  TERRANE_ASSIGN_OR_RETURN(const auto response,
                           AskAbout<v1::FindSitesResponse>(query.near, "SiteService/FindSites",
                                                           CopyAs<v1::FindSitesRequest>(query), options));
  return CopyAs<FoundSites>(response);
}

}  // namespace terrane::client
