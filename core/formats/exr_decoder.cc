#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfXdr.h>

#include <Iex.h>

#include <cstring>

#include "core/base/status_macros.h"
#include "core/formats/raster.h"

namespace terrane {
namespace {

class MemoryStream : public Imf::IStream {
 public:
  explicit MemoryStream(std::string_view bytes) : Imf::IStream("heightmap"), bytes_(bytes) {}

  bool read(char* target, int count) override {
    if (count < 0 || position_ > bytes_.size() || static_cast<size_t>(count) > bytes_.size() - position_) {
      cut_short_ = true;
      throw Iex::InputExc("end of file");
    }
    std::memcpy(target, bytes_.data() + position_, count);
    position_ += count;
    return position_ < bytes_.size();
  }
  uint64_t tellg() override { return position_; }
  void seekg(uint64_t position) override { position_ = position; }

  bool cut_short() const { return cut_short_; }

 private:
  std::string_view bytes_;
  uint64_t position_ = 0;
  bool cut_short_ = false;
};

// Opening the file takes memory by its stated size, so the header is first read alone.
Imf::Header PeekHeader(MemoryStream& stream) {
  int magic = 0;
  int version = 0;
  Imf::Xdr::read<Imf::StreamIO>(stream, magic);
  Imf::Xdr::read<Imf::StreamIO>(stream, version);
  Imf::Header header;
  header.readFrom(stream, version);
  stream.seekg(0);
  return header;
}

// Colour, luminance or the only channel, each perhaps within a layer, as Blender saves them.
absl::StatusOr<std::vector<std::string>> HeightChannels(const Imf::ChannelList& channels) {
  std::vector<std::string> names;
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    const std::string name = channel.name();
    if (name != "A" && !name.ends_with(".A")) names.push_back(name);
  }
  if (names.size() == 1) return names;
  const auto has = [&](const std::string& name) { return channels.findChannel(name) != nullptr; };
  std::vector<std::string> layers = {""};
  for (const std::string& name : names) layers.push_back(name.substr(0, name.rfind('.') + 1));
  for (const std::string& layer : layers) {
    if (has(layer + "R") && has(layer + "G") && has(layer + "B")) {
      return std::vector{layer + "R", layer + "G", layer + "B"};
    }
    if (has(layer + "Y")) return std::vector{layer + "Y"};
    if (has(layer + "R")) return std::vector{layer + "R"};
  }
  return absl::InvalidArgumentError(
      "the OpenEXR file has no Y or R channel; save the heights there, or as its only channel");
}

absl::StatusOr<std::string> ChosenChannel(const Imf::ChannelList& channels,
                                          const std::vector<std::string>& colors, Channel channel) {
  const std::string alpha = colors[0].substr(0, colors[0].rfind('.') + 1) + "A";
  std::vector<std::string> names = colors;
  if (channels.findChannel(alpha) != nullptr) names.push_back(alpha);
  TERRANE_ASSIGN_OR_RETURN(const int index, SampleOfChannel(channel, static_cast<int>(names.size())));
  return names[index];
}

absl::StatusOr<FileRaster> Read(MemoryStream& stream, const RasterOptions& options) {
  const Imf::Header header = PeekHeader(stream);
  if (header.compression() == Imf::DWAA_COMPRESSION || header.compression() == Imf::DWAB_COMPRESSION) {
    return absl::InvalidArgumentError(
        "the OpenEXR file has DWA compression, which is lossy and decodes differently from one CPU to "
        "another; "
        "save it with ZIP or PIZ");
  }
  TERRANE_ASSIGN_OR_RETURN(std::vector<std::string> names, HeightChannels(header.channels()));
  if (options.channel) {
    TERRANE_ASSIGN_OR_RETURN(const std::string name,
                             ChosenChannel(header.channels(), names, *options.channel));
    names = {name};
  }
  const Imath::Box2i& window = header.dataWindow();
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, NewRaster(int64_t{window.max.x} - window.min.x + 1,
                                                        int64_t{window.max.y} - window.min.y + 1,
                                                        static_cast<int>(names.size()), options));
  raster.is_float = true;

  Imf::InputFile file(stream, /*numThreads=*/0);
  Imf::FrameBuffer frame;
  for (size_t i = 0; i < names.size(); ++i) {
    frame.insert(names[i], Imf::Slice::Make(Imf::FLOAT, raster.planes[i].data(), window));
  }
  file.setFrameBuffer(frame);
  file.readPixels(window.min.y, window.max.y);
  return raster;
}

}  // namespace

absl::StatusOr<FileRaster> DecodeExr(std::string_view bytes, const RasterOptions& options) {
  MemoryStream stream(bytes);
  try {
    return Read(stream, options);
  } catch (const std::exception& error) {
    if (stream.cut_short()) return absl::InvalidArgumentError("the OpenEXR file is cut short");
    return absl::InvalidArgumentError(std::string("the OpenEXR file is damaged: ") + error.what());
  }
}

}  // namespace terrane
