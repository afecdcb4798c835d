#include <fmt/core.h>

#include <random>

#include "core/edit/edit_types.h"
#include "terrane/v1/edit_service.pb.h"
#include "tests/edits/features_near.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

std::string Line(std::string_view type, std::string_view keys) {
  return fmt::format("[[height]]\ntype = '{}'\n{}\n", type, keys);
}

const std::string kBare = "name = 'a'\ngrid.cells = 32\n";
const std::string kLane = Line("path", "name = 'lane'\nwidth = 4\npoints = [[0, 0], [90, 40], [200, 0]]");

TEST(Features, ARoadIsTheSameFromARecipeAndFromAnEdit) {
  const Box box = Box::Around({90, 40}, 5);
  const Features written = FeaturesNear(WorldFrom(kBare + kLane), box);
  const Features edited = FeaturesNear(Edited(WorldFrom(kBare), kLane), box);
  ASSERT_EQ(written.size(), 1);
  ASSERT_EQ(edited.size(), 1);
  EXPECT_EQ(edited[0]->kind, Feature::Kind::kRoad);
  EXPECT_EQ(edited[0]->name, "lane");
  EXPECT_EQ(edited[0]->width, 4);
  EXPECT_EQ(edited[0]->digest, written[0]->digest);
}

TEST(Features, HaveTheirKindsAndOrderAndLeaveOutWhatIsNotBuilt) {
  const std::string points = "points = [[0, 0], [50, 0]]";
  const WorldPtr world = WorldFrom(kBare + Line("river", points) + Line("path", points + "\nstrength = 0") +
                                   Line("path", points + "\nmode = 'channel'"));
  std::vector<Feature::Kind> kinds;
  for (const FeaturePtr& feature :
       FeaturesNear(Edited(world, Line("path", points + "\ncauseway = true")), Box::Around({}, 9)))
    kinds.push_back(feature->kind);
  EXPECT_THAT(kinds,
              testing::ElementsAre(Feature::Kind::kRiver, Feature::Kind::kChannel, Feature::Kind::kRoad));
}

TEST(Features, KeepTheirIdsAndKeysWhenOthersComeElsewhere) {
  const std::string far = Line("path", "points = [[5000, 0], [5100, 0]]");
  const Box box = Box::Around({}, 9);
  const WorldPtr world = WorldFrom(kBare + kLane);
  const WorldPtr more = Edited(WorldFrom(kBare + far + kLane), far);
  EXPECT_EQ(FeaturesNear(more, box).at(0)->id, FeaturesNear(world, box).at(0)->id);
  EXPECT_EQ(FeaturesOf(Edited(world, far)).digest(box), FeaturesOf(world).digest(box));
  EXPECT_NE(FeaturesOf(Edited(world, kLane)).digest(box), FeaturesOf(world).digest(box));
  const Features there = FeaturesNear(more, Box::Around({5000, 0}, 9));
  ASSERT_EQ(there.size(), 2);
  EXPECT_NE(there[0]->id, there[1]->id);
}

// Straight roads, so that the distance to each is known without the splines or their index.
TEST(Features, TheRoadMaskIsTheGroundWithinHalfAWidthOfAnyRoad) {
  struct Road {
    Point from, to;
    double width;
  };
  std::mt19937 random(7);
  const auto metres = [&] { return static_cast<double>(random() % 600) - 300; };
  std::vector<Road> roads;
  std::string recipe = kBare + "mask = [{ name = 'road', road = true }]\n";
  for (int i = 0; i < 40; ++i) {
    const auto& [from, to, width] =
        roads.emplace_back(Road{{metres(), metres()}, {metres(), metres()}, 1.0 + i % 9});
    recipe += Line("path", fmt::format("width = {}\nshoulder = 0\npoints = [[{}, {}], [{}, {}]]", width,
                                       from.x, from.z, to.x, to.z));
  }
  Generator generator(recipe);
  int on_roads = 0;
  for (int i = 0; i < 300; ++i) {
    const Rect rect{static_cast<int64_t>(metres()), static_cast<int64_t>(metres()), 3, 3};
    const Grid<float> mask = generator.FieldOver(generator.world()->masks.at("road"), rect);
    ForEachPoint(rect, [&](int64_t x, int64_t z) {
      double inside = -1e9;
      for (const auto& [from, to, width] : roads) {
        const Point run{to.x - from.x, to.z - from.z}, at{1.0 * x - from.x, 1.0 * z - from.z};
        const double t =
            std::clamp((at.x * run.x + at.z * run.z) / (run.x * run.x + run.z * run.z), 0.0, 1.0);
        inside = std::max(inside, width / 2 - std::hypot(at.x - t * run.x, at.z - t * run.z));
      }
      on_roads += inside > 0 ? 1 : 0;
      EXPECT_TRUE(std::abs(inside) < 1e-3 || mask.at(x, z) == (inside > 0 ? 1 : 0)) << x << ", " << z;
    });
  }
  EXPECT_GT(on_roads, 100);
}

// The server finds a typed edit's table and keys by name, which no compiler can check.
TEST(EditTypes, EachTypedFormNamesATableAndItsKeys) {
  const WorldPtr world = WorldFrom(kBare + "species = [{ name = 'pine' }]");
  const google::protobuf::OneofDescriptor& forms = *v1::EditContent::descriptor()->FindOneofByName("form");
  for (int i = 0; i < forms.field_count(); ++i) {
    const google::protobuf::Descriptor* form = forms.field(i)->message_type();
    const std::string table(forms.field(i)->name());
    if (form == nullptr) continue;
    ASSERT_NE(std::ranges::find(EditTypes(), table, &EditType::name), EditTypes().end()) << table;
    for (int j = 0; j < form->field_count(); ++j) {
      std::string key(form->field(j)->name());
      if (key.ends_with("_x") || key.ends_with("_z")) key.resize(key.size() - 2);
      const bool is_plain_list = form->field(j)->is_repeated() && form->field(j)->message_type() == nullptr;
      EXPECT_TRUE(!is_plain_list || table == "patch") << table << "." << key;
      if (key == "columns") continue;  // The shape of a patch's `heights`.
      const std::string species = table == "place" && key != "species" ? "species = 'pine'" : "";
      // No key takes a table, so a known one is refused for its value.
      EXPECT_THAT([&] { Edited(world, fmt::format("[[{}]]\n{} = {{}}\n{}", table, key, species)); },
                  testing::ThrowsMessage<std::runtime_error>(
                      testing::HasSubstr(fmt::format("{}.{}: found", table, key))));
    }
  }
}

}  // namespace
}  // namespace terrane
