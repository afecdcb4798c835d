#include "core/pipeline/for_readers.h"
#include "core/pipeline/image_steps.h"
#include "tests/life/life_worlds.h"

namespace terrane {
namespace {

constexpr double kEquinox = 45;
constexpr double kMidsummer = 135;
constexpr double kMidwinter = 315;

Environment At(Generator& generator, const EnvironmentQuery& query) {
  return *generator.Run(EnvironmentStep(generator.world(), query));
}
double Elevation(const Environment& now) { return std::asin(now.sun_direction.y) * 180 / kPi; }

TEST(Environment, TheSunKeepsToTheAlmanac) {
  for (const int latitude : {50, -50}) {
    Generator generator(Small(
        fmt::format("climate = {{ latitude = {} }}\nenvironment = {{ cloud = 0, rain = 0 }}", latitude)));
    const auto at = [&](double day, TimePreset preset) {
      return At(generator, {.time = day, .preset = preset});
    };
    EXPECT_NEAR(Elevation(at(kEquinox, TimePreset::kNoon)), 40, 0.3);
    EXPECT_NEAR(Elevation(at(kMidsummer, TimePreset::kNoon)), 63.4, 0.1);
    EXPECT_NEAR(Elevation(at(kMidwinter, TimePreset::kNoon)), 16.6, 0.1);
    const Environment dawn = at(kEquinox, TimePreset::kDawn);
    const Environment noon = at(kEquinox, TimePreset::kNoon);
    const Environment dusk = at(kEquinox, TimePreset::kDusk);
    const Environment night = at(kEquinox, TimePreset::kNight);
    EXPECT_GT(noon.sun_direction.z * latitude, 0);
    EXPECT_GT(dawn.sun_direction.x, 0.99);
    EXPECT_LT(dusk.sun_direction.x, -0.99);
    EXPECT_NEAR(Elevation(dawn), 4, 0.3);
    EXPECT_GT(dawn.sun_color.red, 3 * dawn.sun_color.blue);
    EXPECT_GT(dusk.sky_horizon.red, dusk.sky_horizon.blue);
    EXPECT_GT(noon.sky_zenith.blue, 2 * noon.sky_zenith.red);
    EXPECT_GT(noon.sun_color.blue, 0.8);
    EXPECT_EQ(night.sun_color.red, 0);
    EXPECT_TRUE(night.ambient.green > 0 && night.ambient.green < noon.ambient.green / 20);
  }
}

TEST(Environment, WeatherSuitsTheBiomeAndDimsTheLight) {
  const auto year = [](std::string_view biome) {
    Generator generator(Small(fmt::format("biome = [{{ template = '{}' }}]", biome)));
    Environment sum;
    for (int day = 0; day < 1440; ++day) {
      const Environment now = At(generator, {.time = day + 0.5});
      sum.cloud += now.cloud / 1440;
      sum.rain += now.rain > 0 ? 1.0f / 1440 : 0;
      sum.snow += now.snow > 0 ? 1.0f / 1440 : 0;
      sum.fog_density += now.fog_density;
      sum.wind.x += now.wind.x / 1440;
      EXPECT_TRUE(now.rain + now.snow < 0.4 || (now.cloud > 0.85 && now.sun_color.red < 0.3));
    }
    return sum;
  };
  const Environment desert = year("desert");
  const Environment swamp = year("swamp");
  EXPECT_LT(desert.rain, 0.02);
  EXPECT_NEAR(desert.cloud, 0.08, 0.03);
  EXPECT_NEAR(desert.wind.x, 6, 1);
  EXPECT_NEAR(swamp.rain, 0.28, 0.06);
  EXPECT_EQ(swamp.snow, 0);
  EXPECT_GT(swamp.fog_density, 10 * desert.fog_density);
  EXPECT_GT(year("snow").snow, 0.08);
}

TEST(Environment, WeatherIsSeededAndSmooth) {
  Generator generator(Small(""));
  Generator other("name = 'test'\nseed = 2");
  EXPECT_NE(At(generator, {}).cloud, At(other, {}).cloud);
  for (const double start : {-1.0, 9e8}) {
    Environment last = At(generator, {.time = start});
    for (int minute = 1; minute < 3000; ++minute) {
      const Environment now =
          At(generator, {.point = {std::floor(minute / 100.0) * 10, 0}, .time = start + minute / 1440.0});
      ASSERT_NEAR(now.cloud, last.cloud, 0.03);
      ASSERT_NEAR(now.rain, last.rain, 0.03);
      ASSERT_NEAR(now.wind.z, last.wind.z, 0.05);
      ASSERT_NEAR(now.ambient.green, last.ambient.green, 0.01);
      last = now;
    }
  }
}

TEST(Environment, FogThinsWithHeightAndSoOnANewMountain) {
  Generator plain(Small(""));
  Generator raised(Small(Hill({0, 0}, 700, 1000)));
  const float low = At(plain, {}).fog_density;
  EXPECT_NEAR(At(plain, {.height = 500}).fog_density, low / 4, low / 1000);
  EXPECT_LT(At(raised, {}).fog_density, low / 3);
}

TEST(Environment, SeasonsTintPlantsAndMoveTheSnowLine) {
  Generator generator(Small("biome = [{ template = 'forest' }]\n" + Hill({0, 0}, 4000, 1000)));
  const WorldInfo& info = generator.world()->info;
  const Environment summer = At(generator, {.time = kMidsummer});
  const Environment autumn = At(generator, {.time = kMidsummer + 90});
  const Environment winter = At(generator, {.time = kMidwinter - 360});
  EXPECT_TRUE(summer.season == Season::kSummer && autumn.season == Season::kAutumn &&
              winter.season == Season::kWinter);
  EXPECT_NEAR(summer.snow_line - winter.snow_line, 16 / 0.0065, 1);
  const size_t beech = IndexOf(info.species, "beech");
  const size_t boulder = IndexOf(info.species, "boulder");
  EXPECT_EQ(summer.species_colors[beech], info.species[beech].color);
  EXPECT_GT(autumn.species_colors[beech].red, autumn.species_colors[beech].green);
  EXPECT_EQ(winter.species_colors[boulder], info.species[boulder].color);

  ASSERT_LT(winter.snow_line, 900);
  const auto blue = [&](Season season) {
    return generator.Run(ColorStep(generator.world(), {}, season))->pixels[0][2];
  };
  EXPECT_GT(blue(Season::kWinter), blue(Season::kSummer) + 50);
}

TEST(Environment, ReadersGetNoColourOfAServerOnlySpeciesFromASharedCache) {
  const WorldPtr world =
      WorldFrom(Small("species = [{ name = 'oak' }, { name = 'ore', server_only = true }]"));
  const Step<Environment> whole = ValueOf(EnvironmentStep(world, {}));
  const Step<Environment> shown = ValueOf(EnvironmentStep(ForReaders(world), {}));
  EXPECT_NE(whole.info.key, shown.info.key);
  Generator generator(world);
  EXPECT_EQ(generator.Run<Environment>(whole)->species_colors.size(), 2);
  EXPECT_EQ(generator.Run<Environment>(shown)->species_colors.size(), 1);
}

TEST(Environment, RefusesWhatIsNotANumber) {
  const WorldPtr world = WorldFrom(Small(""));
  EXPECT_THAT(EnvironmentStep(world, {.time = NAN}), FailsWith(absl::StatusCode::kInvalidArgument, "time"));
  EXPECT_THAT(EnvironmentStep(world, {.height = INFINITY}),
              FailsWith(absl::StatusCode::kInvalidArgument, "height"));
  EXPECT_THAT(EnvironmentStep(world, {.point = {1e20, 0}}), FailsWith(absl::StatusCode::kOutOfRange, ""));
}

}  // namespace
}  // namespace terrane
