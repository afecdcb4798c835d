// Rays, searches and explanations as their messages, both ways.
#pragma once

#include "core/tile/queries.h"
#include "proto/codec/place_codec.h"
#include "terrane/v1/query_service.pb.h"

namespace terrane {

TERRANE_SAME_FIELDS(Position, v1::Position, x, y, z)
TERRANE_SAME_FIELDS(Ray, v1::Ray, from, to, water, ground_only, ignore)
TERRANE_SAME_FIELDS(RayHit, v1::RayHit, what, point, distance, normal, surface, id, species)
TERRANE_SAME_FIELDS(RayHits, v1::CastRaysResponse, hits)

TERRANE_SAME_FIELDS(FindQuery, v1::FindQuery, species, kinds, features, near, within, area, count)
TERRANE_SAME_FIELDS(Found, v1::Found, id, species, feature, name, x, y, z, distance, yaw, scale, tilt_x,
                    tilt_z, variant, tint, type)
TERRANE_SAME_FIELDS(FindResult, v1::FindResult, found, truncated)
TERRANE_SAME_FIELDS(FindResults, v1::FindResponse, results)

TERRANE_SAME_FIELDS(ExplainQuery, v1::ExplainQuery, species, surface, at, area)
TERRANE_SAME_FIELDS(RuleOutcome, v1::RuleOutcome, rule, before, after, value)
TERRANE_SAME_FIELDS(Explanation, v1::Explanation, asked, got, rules)
TERRANE_SAME_FIELDS(Explanations, v1::ExplainResponse, explanations)

}  // namespace terrane
