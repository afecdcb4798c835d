#include "core/tile/gzip.h"

#include <zlib.h>

#include <cstdint>
#include <cstring>
#include <new>

namespace terrane::compact {
namespace {

constexpr int kGzipWindowBits = 16 + MAX_WBITS;
constexpr int kMemoryLevel = 8;
// The most that ending a block early adds to deflateBound.
constexpr size_t kBlockOverhead = 16;

void PointAtInput(z_stream& stream, std::string_view input) {
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));  // zlib only reads it.
  stream.avail_in = static_cast<uInt>(input.size());
}

void PointAtOutput(z_stream& stream, std::string& output) {
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
}

}  // namespace

std::string Gzip(std::span<const std::string_view> pieces, Repeats repeats) {
  size_t size = 0;
  for (const std::string_view piece : pieces) size += piece.size();
  std::string member(deflateBound(nullptr, static_cast<uLong>(size)) + (pieces.size() + 2) * kBlockOverhead,
                     '\0');
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindowBits, kMemoryLevel,
                   repeats == Repeats::kRunsOnly ? Z_RLE : Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  // The output has room for the worst case, so nothing below can fail.
  PointAtOutput(stream, member);
  for (const std::string_view piece : pieces) {
    PointAtInput(stream, piece);
    deflate(&stream, Z_BLOCK);
  }
  deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  member.resize(stream.total_out);
  return member;
}

bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

absl::StatusOr<std::string> Ungzip(std::string_view member, size_t max_size) {
  const auto damaged = [] { return absl::DataLossError("compact tile data is damaged"); };
  uint32_t size = 0;  // A member ends with it.
  if (member.size() < sizeof(size)) return damaged();
  std::memcpy(&size, &member[member.size() - sizeof(size)], sizeof(size));
  if (size > max_size) return damaged();
  std::string bytes(size, '\0');
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  PointAtInput(stream, member);
  PointAtOutput(stream, bytes);
  const bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0;
  inflateEnd(&stream);
  if (!whole) return damaged();
  return bytes;
}

}  // namespace terrane::compact
