#include "core/climate/seasons.h"

#include <algorithm>

#include "core/base/math.h"

namespace terrane {

Season SeasonAt(double year_share) {
  return static_cast<Season>(1 + std::min(static_cast<int>(4 * year_share), 3));
}

double Warmth(double year_share) { return SinDegrees(360 * (year_share - MiddleOf(Season::kSpring))); }

SeasonColors SeasonColors::Read(Section& owner, Color summer, bool alive) {
  Section section = owner.Table({"seasons", "Its colour in the middle of each season. Summer's is `color`."});
  const auto read = [&](const Param& param, Color towards) {
    return section.ReadColor(param, MixColors(summer, towards, alive ? 0.2f : 0));
  };
  const SeasonColors colors{{read({"spring", "A colour.", "a plant's is fresher"}, {130, 180, 70}), summer,
                             read({"autumn", "A colour.", "a plant's is yellower"}, {160, 130, 50}),
                             read({"winter", "A colour.", "a plant's is duller"}, {110, 110, 105})}};
  section.Finish();
  return colors;
}

Color SeasonColors::At(double year_share) const {
  const double at = 4 * year_share + 3.5;
  const auto before = static_cast<size_t>(at);
  return MixColors(middles[before % 4], middles[(before + 1) % 4],
                   Ease(static_cast<float>(at - static_cast<double>(before))));
}

}  // namespace terrane
