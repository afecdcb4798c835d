#include "support/intake/intake.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/status_macros.h"
#include "core/formats/text.h"
#include "support/files.h"
#include "support/intake/archives.h"
#include "support/intake/conversion.h"
#include "support/named_file.h"

namespace terrane {
namespace {

namespace fs = std::filesystem;

bool HasExtension(const std::string& name, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, ExtensionOf(name)) > 0;
}

bool IsNamedAsBareSamples(const std::string& name) {
  return HasExtension(name, {".raw", ".r8", ".r16", ".r32", ".hgt", ".flt", ".bil"});
}

bool IsNamedAsPicture(const std::string& name) {
  return HasExtension(name, {".png", ".jpg", ".jpeg", ".tga"});
}

bool IsNamedAsHeightmap(const std::string& name) {
  return IsNamedAsBareSamples(name) || IsNamedAsPicture(name) ||
         HasExtension(
             name, {".tif", ".tiff", ".exr", ".asc", ".xyz", ".ter", ".bt", ".zip", ".gz", ".tgz", ".tar"});
}

// Those of `paths` that `pattern` names, with or without their folders. Only `*` is special in it, and one
// that ends in `*` passes over sidecars and notes.
std::vector<std::string> Matching(const std::vector<std::string>& paths, const std::string& pattern) {
  const std::string plain = absl::StrReplaceAll(FoldCase(pattern), {{"[", "[[]"}, {"?", "[?]"}});
  std::vector<std::string> found;
  for (const std::string& path : paths) {
    const std::string folded = FoldCase(path);
    const std::string name = folded.substr(folded.rfind('/') + 1);
    if (name.starts_with('.') || (pattern.ends_with('*') && !IsNamedAsHeightmap(name))) continue;
    if (fnmatch(plain.c_str(), folded.c_str(), FNM_NOESCAPE) == 0 ||
        fnmatch(plain.c_str(), name.c_str(), FNM_NOESCAPE) == 0)
      found.push_back(path);
  }
  std::ranges::sort(found);
  return found;
}

absl::Status About(const std::string& name, const absl::Status& status) {
  return status.ok() ? status
                     : absl::InvalidArgumentError(fmt::format("{}: {}", name, std::string(status.message())));
}

// Gathers the files that make up one heightmap.
class Gatherer {
 public:
  explicit Gatherer(std::vector<fs::path>& looked_at) : looked_at_(looked_at) {}

  absl::Status AddNamed(const fs::path& folder, const std::string& name) {
    fs::path path = FindNamedFile(folder, name);
    std::error_code unknown;
    fs::path existing = path;
    while (existing.has_relative_path() && !fs::exists(existing, unknown)) existing = existing.parent_path();
    std::string inside;
    if (existing != path && fs::is_regular_file(existing, unknown)) {
      inside = path.lexically_relative(existing).generic_string();
      path = existing;
    }
    std::vector<std::string> entries;
    for (fs::directory_iterator entry(path.parent_path() / ".", unknown); !unknown && entry != end(entry);
         entry.increment(unknown))
      entries.push_back(entry->path().filename());
    std::ranges::sort(entries);
    std::vector<std::string> names = {path.filename()};
    if (existing != path && names[0].find('*') != std::string::npos) {
      looked_at_.push_back(path.parent_path() / ".");
      names = Matching(entries, names[0]);
      if (names.empty()) return absl::NotFoundError(fmt::format("no file matches {}", path.string()));
      needs_bundle_ = true;
    }
    const auto read = [&](const std::string& entry) { return ReadFromDisk(path.parent_path() / entry); };
    const ReadSidecar sidecars = SidecarsAmong(entries, read);
    for (const std::string& one : names) {
      TERRANE_ASSIGN_OR_RETURN(std::string bytes, read(one));
      TERRANE_RETURN_IF_ERROR(About(one, Add(one, std::move(bytes), inside, sidecars, 0)));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Finish() {
    if (files_.size() == 1 && !needs_bundle_ && !files_[0].needs_bundle) return std::move(files_[0].bytes);
    std::vector<BundlePart> parts;
    for (const ConvertedFile& file : files_) parts.emplace_back(file.part).bytes = file.bytes;
    std::string bundle = EncodeBundle(parts);
    if (bundle.size() > kMaxIntakeBytes) return TooLarge();
    return bundle;
  }

 private:
  using ReadEntry = std::function<absl::StatusOr<std::string>(const std::string& name)>;

  static absl::Status TooLarge() {
    return absl::InvalidArgumentError("the files come to more than 2,048 MB; name fewer");
  }

  static ReadSidecar SidecarsAmong(const std::vector<std::string>& entries, const ReadEntry& read) {
    std::map<std::string, std::string> by_folded_name;
    for (const std::string& entry : entries) by_folded_name.emplace(FoldCase(entry), entry);
    return [by_folded_name, read](const std::string& name) -> absl::StatusOr<std::optional<std::string>> {
      const auto found = by_folded_name.find(FoldCase(name));
      if (found == by_folded_name.end()) return std::optional<std::string>();
      TERRANE_ASSIGN_OR_RETURN(std::string bytes, read(found->second));
      return std::optional(std::move(bytes));
    };
  }

  absl::StatusOr<std::string> ReadFromDisk(const fs::path& path) {
    looked_at_.push_back(path);
    // Reading a pipe or a device might never end.
    std::error_code unknown;
    if (fs::is_other(path, unknown))
      return absl::InvalidArgumentError(fmt::format("cannot read {}: it is not a file", path.string()));
    absl::StatusOr<std::string> bytes = ReadFile(path, kMaxIntakeBytes);
    if (bytes.ok() || fs::exists(path, unknown)) return bytes;
    return absl::NotFoundError(bytes.status().message());
  }

  // `inside` is what is wanted of an archive, or empty for its heightmaps.
  absl::Status Add(const std::string& name, std::string bytes, const std::string& inside,
                   const ReadSidecar& sidecars, int depth) {
    constexpr int kDeepest = 4;
    if (depth > kDeepest)
      return absl::InvalidArgumentError("its archives are nested too deeply; unpack it first");
    // Bare samples can spell a signature by chance.
    if (IsGzip(bytes)) {
      absl::StatusOr<std::string> plain = Gunzip(bytes, unpacked_left_);
      if (!plain.ok() && !IsNamedAsBareSamples(name)) return plain.status();
      needs_bundle_ = needs_bundle_ || plain.ok();
      if (plain.ok())
        return Add(name.substr(0, name.size() - (ExtensionOf(name) == ".gz" ? 3 : 0)), *std::move(plain),
                   inside, sidecars, depth + 1);
    } else if (IsArchive(bytes)) {
      absl::StatusOr<std::map<std::string, std::string>> members = Unpack(bytes, unpacked_left_);
      if (members.ok()) return AddMembers(*members, inside, depth);
      if (!IsNamedAsBareSamples(name)) return members.status();
    }
    if (!inside.empty()) return absl::InvalidArgumentError("it is neither a folder nor an archive");
    TERRANE_ASSIGN_OR_RETURN(ConvertedFile file, ConvertFile(name, std::move(bytes), sidecars));
    if ((gathered_ += file.bytes.size()) > kMaxIntakeBytes) return TooLarge();
    files_.push_back(std::move(file));
    return absl::OkStatus();
  }

  absl::Status AddMembers(const std::map<std::string, std::string>& members, const std::string& inside,
                          int depth) {
    needs_bundle_ = true;
    std::vector<std::string> paths;
    for (const auto& member : members) paths.push_back(member.first);
    std::vector<std::string> chosen = Matching(paths, inside.empty() ? "*" : inside);
    // Beside an elevation file, a picture is its preview.
    if (inside.empty() && !std::ranges::all_of(chosen, IsNamedAsPicture))
      std::erase_if(chosen, IsNamedAsPicture);
    if (chosen.empty())
      return absl::InvalidArgumentError(
          fmt::format("the archive holds no {}", inside.empty() ? "heightmap" : inside));
    const ReadSidecar sidecars =
        SidecarsAmong(paths, [&](const std::string& path) { return members.at(path); });
    for (const std::string& path : chosen)
      TERRANE_RETURN_IF_ERROR(About(path, Add(path, members.at(path), "", sidecars, depth + 1)));
    return absl::OkStatus();
  }

  std::vector<fs::path>& looked_at_;
  std::vector<ConvertedFile> files_;
  bool needs_bundle_ = false;
  size_t gathered_ = 0;
  size_t unpacked_left_ = kMaxIntakeBytes;
};

}  // namespace

absl::StatusOr<std::string> TakeInHeightmap(const fs::path& folder, const std::string& name,
                                            std::vector<fs::path>& looked_at) {
  std::error_code unknown;
  std::vector<std::string> names = absl::StrSplit(name, '|');
  if (fs::exists(folder / name, unknown)) names = {name};
  Gatherer gatherer(looked_at);
  for (const std::string& one : names) TERRANE_RETURN_IF_ERROR(gatherer.AddNamed(folder, one));
  return gatherer.Finish();
}

}  // namespace terrane
