#include "core/mask/mask_types.h"
#include "core/mask/range.h"

namespace terrane {

FieldPtr ReadImageMask(Section& section, Scope& scope) {
  const LoadedImage* file = scope.recipe().images.Read(
      section, {"file", "Any heightmap format, from the recipe's folder.", kRequired});
  const Point center = section.Position({"center", "[x, z] in metres."});
  const Point natural = file != nullptr ? file->SizeOnMap(scope.cell_size()) : Point{1, 1};
  const std::optional<Point> size = section.Size(
      {"size", "[x, z] metres between the corner pixels' centres. One number is x, and z keeps proportion.",
       "the file's own, or one cell a pixel"},
      natural);
  const double rotation = section.Number({"rotation", "Degrees clockwise from above."}, 0, kAngles);
  const std::optional<double> scale = section.OptionalNumber(
      {"scale", "What each unit in the file counts for.", "1 for an elevation file; white is 1 in a picture"},
      {1e-9, 1e6});
  const Range range = Range::Read(section, {-kInfinity, kInfinity}, 0, kShare);
  if (file == nullptr) return ConstantField(0);

  const std::shared_ptr<const Image> image = file->image;
  const Placement placement(center, size.value_or(natural), rotation);
  const float white = scale                      ? static_cast<float>(1 / *scale)
                      : file->facts.is_elevation ? 1
                                                 : file->facts.white;
  return MakeField({.digest = section.Digest(),
                    .evaluate =
                        [=](Scene&, const Region& region) {
                          Patch patch = image->Sample(placement, region);
                          for (float& value : patch.values) value /= white;
                          range.Apply(patch.values);
                          for (size_t i = 0; i < patch.values.size(); ++i)
                            patch.values[i] *= patch.coverage[i];
                          return std::move(patch.values);
                        },
                    .cost = 60,
                    .bounds = placement.Bounds()});
}

}  // namespace terrane
