// Heightmaps as people have them: with sidecars, in archives, and in the formats that go to GDAL. An input is
// a byte that says how to pack its files, a line with what a recipe calls them, and the files, each after a
// line with its name.
#include "support/intake/intake.h"

#include <archive.h>
#include <archive_entry.h>

#include <fstream>

#include "core/formats/bundle.h"
#include "core/formats/toml/toml.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/heightmaps.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/shared_data.h"

namespace terrane::fuzz {
namespace {

using NamedFiles = std::vector<std::pair<std::string, std::string>>;

// A fuzzer cannot forge an archive's checksums.
enum Packing : char { kLoose, kZip, kTarInGzip, kPackings };

std::string Packed(const NamedFiles& files, Packing packing) {
  std::string bytes;
  archive* writer = archive_write_new();
  (packing == kZip ? archive_write_set_format_zip : archive_write_set_format_ustar)(writer);
  if (packing == kTarInGzip) archive_write_add_filter_gzip(writer);
  archive_write_set_filter_option(writer, "gzip", "timestamp", nullptr);
  archive_write_set_bytes_per_block(writer, 0);
  const auto append = [](archive*, void* to, const void* more, size_t size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(more), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_open(writer, &bytes, nullptr, append, nullptr);
  for (const auto& [name, file] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, ("a/" + name).c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(file));
    if (archive_write_header(writer, entry) >= ARCHIVE_WARN)
      archive_write_data(writer, file.data(), file.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes;
}

// Any other could lead out of the scratch folder.
bool IsLocal(std::string_view name) {
  return !name.starts_with('/') && name.find("|/") == std::string::npos &&
         name.find("..") == std::string::npos;
}

void StampFirstAndLast(const NamedFiles& files) {
  static const Value recipe =
      ParseToml("height = [{ image = 'a' }, { image = 'b', center = [90, 0] }]", "a.toml").value();
  CheckNeighbouringStamps(recipe, [&files](const std::string& name) {
    return &(name == "a" ? files.front() : files.back()).second;
  }).IgnoreError();
}

}  // namespace

void Try(std::string_view input) {
  [[maybe_unused]] static const int path_is_set =
      setenv("PATH", (SourceDir() / "tests/fuzz/stand_ins:/usr/bin:/bin").c_str(), /*replace=*/1);
  const auto packing = static_cast<Packing>(Choose(input, kPackings));
  const std::string wanted(TakeUntil(input, "\n"));
  if (!IsLocal(wanted)) return;
  NamedFiles files;
  while (!input.empty()) {
    const std::string_view name = TakeUntil(input, "\n");
    files.emplace_back(name, TakeUntil(input, kNext));
  }
  if (files.size() == 2) StampFirstAndLast(files);
  if (packing != kLoose) files = {{"a.zip", Packed(files, packing)}};
  const ScratchFolder folder;
  for (const auto& [name, file] : files) {
    if (IsLocal(name)) std::ofstream(folder.path() + "/" + name, std::ios::binary) << file;
  }
  std::vector<std::filesystem::path> looked_at;
  const absl::StatusOr<std::string> stored = TakeInHeightmap(folder.path(), wanted, looked_at);
  if (!stored.ok()) return Expect(!absl::IsInternal(stored.status()), "bad files are the user's fault");
  if (stored->empty() || std::ranges::count(files, *stored, &NamedFiles::value_type::second) > 0) return;
  Expect(IsBundle(*stored) && DecodeBundle(*stored).ok(), "what is stored is one of the files, or a bundle");
}

std::vector<std::string> Seeds() {
  const std::string world_file = "30\n0\n0\n-30\n500000\n4000000\n";
  const std::string png = Joined({"\x89PNG", std::string(20, '\0'), "\x08\x03", "and so on"});
  const std::string tiff = GeoTiff({9, 9, 0, 0, 0, 0, 5e5, 4e6, 0}, {});
  const std::vector<NamedFiles> downloads = {
      {{"a.flt", Slope(2, 2)}, {"a.HDR", "\xEF\xBB\xBFncols 2\nnrows 1\n"}, {"a.prj", "Zunits FEET\n"}},
      {{"a.bil", tiff.substr(1)}, {"a.bil.hdr", "ENVI\nsamples = 3\n"}, {"a.prj", "GEOGCS[\"a\"]"}},
      {{"a.xyz", "// a\nx;y;z\r\n0;0;1,5\n1;0;-2e3\n"}},
      {{"a.ter", "TERRAGENTERRAIN "}},
      {{"a.bt", "binterr1.3" + Slope(8, 4)}},
      {{"a.tga", "\1\1\1" + Slope(4, 4)}, {"a.tgw", world_file}},
      {{"a.png", png}, {"a.png.aux.xml", "<PAMDataset><Scale>2</Scale></PAMDataset>"}},
      {{"a.jpg", "\xFF\xD8\xFF"}, {"a.jpg.aux.xml", "<SRS>"}},
      {{"a.tif", tiff}, {"a.wld", world_file}, {"a.prj", "Projection UTM"}, {"preview.png", png}},
      {{"a.asc", AscGrid(0)}, {"b.asc", AscGrid(90)}},
      {{"a.asc", AscGrid(0)}, {"b.asc", AscGrid(90)}, {"._b.asc", "b"}, {"notes.txt", "a"}},
      {{"a.r16.gz", Packed({{"a.r16", Slope(3, 3)}}, kTarInGzip)}},
      {{"a.zip", Packed({{"\xC3\x89.r16", Slope(3, 3)}}, kZip)}}};
  std::vector<std::string> seeds;
  for (const NamedFiles& files : downloads) {
    std::string listed;
    for (const auto& [name, file] : files) listed += Joined({name, "\n", file, kNext});
    seeds.push_back(char{kLoose} + files[0].first + "\n" + listed);
    seeds.push_back(char{kZip} + std::string("a.zip\n") + listed);
    if (files.size() < 4) continue;
    seeds.push_back(char{kLoose} + std::string("A.*|*.asc\n") + listed);
    seeds.push_back(char{kTarInGzip} + std::string("a.zip/a/*\n") + listed);
  }
  return seeds;
}

}  // namespace terrane::fuzz
