#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "core/formats/png_codec.h"
#include "support/export/folder.h"

namespace terrane::exports {

// A PngWriter whose bytes go to a file, and whose errors go to that file's folder.
class PngFile {
 public:
  PngFile(File file, int width, int height, int channels, int bits = 8)
      : file_(std::move(file)),
        writer_({width, height, channels, bits}, /*compression=*/3,
                [this](std::string_view bytes) { file_.Append(bytes); }) {}

  void AddRow(std::string_view samples) {
    const absl::Status added = writer_.AddRow(samples.data());
    if (!added.ok()) file_.Fail(std::string(added.message()));
  }

 private:
  File file_;
  PngWriter writer_;
};

}  // namespace terrane::exports
