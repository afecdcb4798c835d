// The types of editor.h as messages, and back.
#pragma once

#include "client/cpp/editor.h"
#include "client/cpp/messages.h"
#include "terrane/v1/world_admin_service.pb.h"

namespace terrane::client {

TERRANE_SAME_FIELDS(ChangeOptions, v1::ChangeOptions, author, tag, request_id, expected_revision)
TERRANE_SAME_FIELDS(Changed::Added, v1::AddedEdit, id, instance_id, removed_instance)
TERRANE_SAME_FIELDS(Edit, v1::Edit, id, kind, author, tag, added_in_revision, enabled, bounds, toml,
                    instance_id, problem, expire_time)
TERRANE_SAME_FIELDS(EditFilter, v1::ListEditsRequest, author, tag, area, ids, since_time, until_time)
TERRANE_SAME_FIELDS(EditFilter, v1::EditFilter, author, tag, area, since_time, until_time)
TERRANE_SAME_FIELDS(RevisionInfo, v1::RevisionInfo, revision, kind, author, tag, create_time, reverted,
                    changed_recipe, added, changed, removed)
TERRANE_SAME_FIELDS(CompareOptions, v1::CompareWorldsRequest, kinds, lod, area)
TERRANE_SAME_FIELDS(Comparison::ChangedTile, v1::ChangedTile, address, kinds)
TERRANE_SAME_FIELDS(Comparison, v1::CompareWorldsResponse, recipes_differ, everywhere, tiles, incomplete)
TERRANE_SAME_FIELDS(Compacted, v1::CompactWorldResponse, world, revision, oldest, discarded)
TERRANE_SAME_FIELDS(Verified::Finding, v1::Finding, severity, world, message)
TERRANE_SAME_FIELDS(Verified, v1::VerifyStoreResponse, worlds, revisions, findings, unlisted)

void Write(const Images& images, google::protobuf::RepeatedPtrField<v1::Image>& message);
absl::Status Write(const EditOperation& operation, v1::EditOperation& message);

}  // namespace terrane::client
