#include "core/formats/toml/image_paths.h"

#include "absl/strings/match.h"

namespace terrane {

std::string PortablePath(std::string_view written) {
  constexpr std::string_view kEscapes = "\b\t\n\f\r";
  constexpr std::string_view kLetters = "btnfr";
  std::string path;
  for (const char letter : written) {
    const size_t escape = kEscapes.find(letter);
    path += letter == '\\' || escape != std::string_view::npos ? '/' : letter;
    if (escape != std::string_view::npos) path += kLetters[escape];
  }
  return path;
}

std::set<std::string> ImagePaths(const Value& recipe) {
  std::set<std::string> paths;
  // A stamp has `image = PATH`, and a mask that or `image = { file = PATH }`.
  if (const Value* image = recipe.Find("image")) {
    const Value* path = image->is_table() ? image->Find("file") : image;
    if (path != nullptr && !path->text.empty()) paths.insert(PortablePath(path->text));
  }
  for (const Value& item : recipe.items) paths.merge(ImagePaths(item));
  return paths;
}

std::set<std::string> TexturePaths(const Value& recipe) {
  std::set<std::string> paths;
  for (const Value& item : recipe.items) {
    paths.merge(TexturePaths(item));
    if (item.key != "texture" && item.key != "normal_texture") continue;
    for (const char* ending : {".png", ".jpg", ".jpeg", ".webp"}) {
      if (absl::EndsWithIgnoreCase(item.text, ending)) paths.insert(PortablePath(item.text));
    }
  }
  return paths;
}

}  // namespace terrane
