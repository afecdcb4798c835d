// The size of packed heights, and compact ones beside LERC at the same error.
#include <Lerc_c_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/tile/compact_format.h"
#include "core/tile/compact_rounding.h"
#include "core/tile/gzip.h"
#include "core/tile/packing.h"
#include "tests/bench/bench.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

struct HeightCodec {
  std::function<std::string(const HeightTile&)> write;
  std::function<void(const std::string&, std::span<float>)> read;
  double error = 0;
};

struct CodecCost {
  double bytes = 0;
  double write_seconds = 0;
  double read_seconds = 0;
};

std::span<const float> ValuesOf(const HeightTile& tile) { return {tile.heights.data(), tile.heights.size()}; }

HeightCodec PackedCodec(int width) {
  return {[=](const HeightTile& tile) { return PackHeights(ValuesOf(tile), width).value(); },
          [=](const std::string& bytes, std::span<float> out) {
            UnpackHeights(bytes, width, out).IgnoreError();
          }};
}

HeightCodec CompactCodec(int width, int lod) {
  const compact::Rounding rounding = compact::RoundingAt(1, std::max(lod, 1));
  return {[=](const HeightTile& tile) {
            return compact::WriteHeights(ValuesOf(lod > 0 ? Rounded(tile, rounding) : tile), width).value();
          },
          [=](const std::string& bytes, std::span<float> out) {
            compact::ReadHeights(bytes, width, out).IgnoreError();
          },
          lod > 0 ? rounding.step / 2.0 : 0.5 / kHeightStepsPerMetre};
}

// LERC has no entropy coder for floats, so GeoTIFF offers it with a compressor behind it.
HeightCodec LercCodec(int width, double error, bool with_gzip) {
  constexpr unsigned kFloat = 6;
  return {[=](const HeightTile& tile) {
            std::string bytes(2 * ByteSize(tile), '\0');
            unsigned size = 0;
            lerc_encode(tile.heights.data(), kFloat, 1, width, width, 1, 0, nullptr, error,
                        reinterpret_cast<uint8_t*>(bytes.data()), bytes.size(), &size);
            bytes.resize(size);
            return with_gzip
                       ? compact::Gzip(std::array<std::string_view, 1>{bytes}, compact::Repeats::kAnywhere)
                       : bytes;
          },
          [=](const std::string& sent, std::span<float> out) {
            const std::string bytes = with_gzip ? compact::Ungzip(sent, 2 * out.size_bytes()).value() : sent;
            lerc_decode(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), 0, nullptr, 1, width,
                        width, 1, kFloat, out.data());
          },
          error};
}

// For one tile, on average.
std::vector<CodecCost> CostsOf(const std::vector<HeightCodec>& codecs, const std::vector<HeightTile>& tiles) {
  const auto count = static_cast<double>(tiles.size());
  std::vector<float> out(tiles.front().heights.size());
  std::vector<std::vector<std::string>> written(codecs.size());
  std::vector<CodecCost> costs(codecs.size());
  std::vector<std::function<double()>> contenders;
  for (size_t i = 0; i < codecs.size(); ++i) {
    for (const HeightTile& tile : tiles) {
      codecs[i].read(written[i].emplace_back(codecs[i].write(tile)), out);
      costs[i].bytes += static_cast<double>(written[i].back().size()) / count;
      if (!std::ranges::equal(out, tile.heights,
                              [&](float a, float b) { return std::abs(a - b) <= codecs[i].error; }))
        throw std::runtime_error("a height is off by more than its codec's error");
    }
    contenders.emplace_back([&, i] {
      return ThreadSeconds([&] {
        for (const HeightTile& tile : tiles) codecs[i].write(tile);
      });
    });
    contenders.emplace_back([&, i] {
      return ThreadSeconds([&] {
        for (const std::string& bytes : written[i]) codecs[i].read(bytes, out);
      });
    });
  }
  const std::vector<double> seconds = BestOf(contenders, 1);
  for (size_t i = 0; i < codecs.size(); ++i) {
    costs[i].write_seconds = seconds[2 * i] / count;
    costs[i].read_seconds = seconds[2 * i + 1] / count;
  }
  return costs;
}

std::string Described(const CodecCost& cost) {
  return fmt::format("{:.1f} KB, written in {:.2f} ms and read in {:.2f}", cost.bytes / 1e3,
                     1e3 * cost.write_seconds, 1e3 * cost.read_seconds);
}

}  // namespace

void PackingBench(const Bench& bench) {
  Generator generator(BundledRecipe("continent"));
  for (const int lod : {0, 2, 4}) {
    std::vector<HeightTile> tiles;
    ForEachPoint({-2, -2, 5, 5}, [&](int64_t x, int64_t z) {
      tiles.push_back({generator.Heights({(16 >> lod) * x, (16 >> lod) * z, lod})});  // 4 km apart.
    });
    const int width = tiles.front().heights.width();
    const HeightCodec ours = CompactCodec(width, lod);
    const std::vector<CodecCost> costs = CostsOf(
        {PackedCodec(width), ours, LercCodec(width, ours.error, false), LercCodec(width, ours.error, true)},
        tiles);
    bench.report({fmt::format("packing/lod{}", lod), "float32",
                  static_cast<double>(ByteSize(tiles.front())) / costs[0].bytes, 3, Described(costs[0])});
    const auto beside = [&](const std::string& peer, const CodecCost& cost) {
      bench.report({fmt::format("packing/lod{}/compact", lod), peer, cost.bytes / costs[1].bytes, 1,
                    fmt::format("{}; against {}", Described(costs[1]), Described(cost))});
    };
    beside("LERC", costs[2]);
    beside("LERC and gzip", costs[3]);
  }
}

}  // namespace terrane
