#include "support/export/manifest.h"

namespace terrane::exports {

std::string Manifest::ToJson(const std::set<std::string>& files) const {
  Json json = {{"terrane_export", 1}};
  json.update(members);
  json["settings"] = Json::object_t(settings.begin(), settings.end());
  json["warnings"] = warnings;
  json["files"] = files;
  return JsonString(json, /*indent=*/2) + "\n";
}

}  // namespace terrane::exports
