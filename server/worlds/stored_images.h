#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "core/image/image_library.h"
#include "server/history/records.h"
#include "server/store/backend.h"

namespace terrane {

// A backend's files, each decoded once for as long as any recipe or edit uses it. Thread-safe.
class StoredImages {
 public:
  explicit StoredImages(Backend& backend) : backend_(backend) {}

  // Decoded images, each with the SHA-256 of its file.
  using Held = std::set<std::pair<std::string, std::shared_ptr<const Image>>>;

  // The files that one recipe or edit may name. There is no way from here to any other. Not thread-safe.
  class Folder final : public ImageCache {
   public:
    Folder(StoredImages& images, const Images& offered) : images_(images), offered_(offered) {}

    // Valid as long as the folder.
    RecipeSource Source(std::string file_name = "", std::string text = "");
    const Images& used() const { return used_; }
    const Held& decoded() const { return decoded_; }
    // A fault of the backend's, which says nothing about the recipe or edit.
    const absl::Status& failure() const { return failure_; }

    absl::StatusOr<LoadedImage> Find(const std::string& path, const Key& request,
                                     const std::function<absl::StatusOr<LoadedImage>()>& load) override;

   private:
    StoredImages& images_;
    const Images& offered_;
    Images used_;
    Held decoded_;
    absl::Status failure_;
  };

  // The file's bytes, checked against its name.
  absl::StatusOr<std::string> Read(const std::string& sha256);
  // Roughly what the file takes as it is decoded now.
  size_t DecodedBytes(const std::string& sha256);

 private:
  struct Decoded {
    std::string sha256;
    LoadedImage facts;  // Without its image.
    std::weak_ptr<const Image> image;
  };

  Backend& backend_;
  std::mutex mutex_;
  std::map<Key, Decoded> decoded_;
};

// InvalidArgument unless it is 64 lower-case hexadecimal digits.
absl::Status CheckSha256(const std::string& text);

}  // namespace terrane
