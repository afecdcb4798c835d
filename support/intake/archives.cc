#include "support/intake/archives.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <zlib.h>

#include <clocale>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "core/base/status_macros.h"

namespace terrane {
namespace {

constexpr size_t kPieceBytes = 1 << 16;

absl::Status AppendWithin(std::string& bytes, std::string_view more, size_t& bytes_left) {
  if (more.size() > bytes_left)
    return absl::InvalidArgumentError(
        "it unpacks to more than 2,048 MB; unpack only the files that you need");
  bytes_left -= more.size();
  bytes += more;
  return absl::OkStatus();
}

}  // namespace

bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B\x08"); }

// libarchive would not check the checksum.
absl::StatusOr<std::string> Gunzip(std::string_view bytes, size_t& bytes_left) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) return absl::ResourceExhaustedError("out of memory");
  const absl::Cleanup end = [&] { inflateEnd(&stream); };
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  std::string whole;
  std::string piece(kPieceBytes, '\0');
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = kPieceBytes;
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END)
      return absl::InvalidArgumentError("the gzip file is damaged or cut short");
    TERRANE_RETURN_IF_ERROR(AppendWithin(whole, {piece.data(), kPieceBytes - stream.avail_out}, bytes_left));
    if (result == Z_OK) continue;
    if (!IsGzip(bytes.substr(bytes.size() - stream.avail_in))) return whole;
    inflateReset(&stream);
  }
}

bool IsArchive(std::string_view bytes) {
  constexpr size_t kTarMarkAt = 257;
  return bytes.starts_with("PK\x03\x04") ||
         (bytes.size() > kTarMarkAt && bytes.substr(kTarMarkAt).starts_with("ustar"));
}

absl::StatusOr<std::map<std::string, std::string>> Unpack(std::string_view bytes, size_t& bytes_left) {
  // libarchive gives names in the thread's locale.
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const absl::Cleanup restore = [before = uselocale(kUtf8)] { uselocale(before); };
  const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
  archive* reader = owner.get();
  const auto failure = [&] {
    const char* cause = archive_error_string(reader);
    return absl::InvalidArgumentError(fmt::format("the archive is damaged, cut short or locked: {}",
                                                  cause != nullptr ? cause : "it cannot be read"));
  };
  // By its directory, which is at the end, so that a download that stopped between two files is noticed.
  archive_read_support_format_zip_seekable(reader);
  archive_read_support_format_tar(reader);
  if (archive_read_open_memory(reader, bytes.data(), bytes.size()) != ARCHIVE_OK) return failure();
  std::map<std::string, std::string> files;
  std::string piece(kPieceBytes, '\0');
  archive_entry* entry = nullptr;
  for (int result = 0; (result = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;) {
    if (result < ARCHIVE_WARN || archive_entry_pathname(entry) == nullptr) return failure();
    const std::string path = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) != AE_IFREG || ("/" + path).find("/._") != std::string::npos) continue;
    std::string& file = files[path] = "";
    while (const la_ssize_t count = archive_read_data(reader, piece.data(), piece.size())) {
      if (count < 0) return failure();
      TERRANE_RETURN_IF_ERROR(AppendWithin(file, {piece.data(), static_cast<size_t>(count)}, bytes_left));
    }
  }
  return files;
}

}  // namespace terrane
