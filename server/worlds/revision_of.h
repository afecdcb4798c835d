#pragma once

#include "server/worlds/world_store.h"
#include "terrane/v1/common.pb.h"

namespace terrane {

inline v1::Revision RevisionOf(const Snapshot& snapshot) {
  v1::Revision revision;
  revision.set_number(snapshot.revision);
  revision.set_hash(snapshot.revision_hash.Hex());
  return revision;
}

}  // namespace terrane
