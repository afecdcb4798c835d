#include <cstdlib>
#include <fstream>
#include <regex>

#include "core/pipeline/reference.h"
#include "tests/core/same_bits.h"
#include "tests/support/shared_data.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string ErrorOf(const std::string& recipe) { return std::string(TryWorld(recipe).status().message()); }
std::string LayerError(const std::string& layer) { return ErrorOf("name = 'a'\n[[height]]\n" + layer); }
Key HeightKey(const std::string& recipe) { return ValueOf(HeightStep(WorldFrom(recipe), {})).info.key; }

TEST(Recipe, ANameAloneIsFlatGroundWithOneSurfaceAndOneAgent) {
  Generator generator("name = 'bare'");
  const WorldInfo& info = generator.world()->info;
  EXPECT_EQ(info.surfaces.size(), 1);
  EXPECT_EQ(info.agents.size(), 1);
  EXPECT_FALSE(info.sea_level);
  EXPECT_THAT(generator.Heights({5, -7, 2}).values(), testing::Each(0));
  EXPECT_THAT(generator.Vegetation({}).instances, testing::IsEmpty());
}

TEST(Recipe, AnErrorGivesFileLineKeyValueAndWhatIsAllowed) {
  EXPECT_EQ(LayerError("type = 'noise'\n\nwavelength = 0"),
            "test.toml:5: height.wavelength: found 0; allowed: a number from 0.01 to 100000000");
  EXPECT_THAT(ErrorOf(""), HasSubstr("test.toml:1: name: missing"));
  EXPECT_THAT(ErrorOf("name = 'a'\nseed = = 3"), testing::StartsWith("test.toml:2: "));
}

TEST(Recipe, EveryFaultIsReportedInOneRun) {
  EXPECT_THAT(
      LayerError("type = 'noise'\noctaves = 1000\namplitude = 'high'"),
      testing::ContainsRegex("test.toml:4: height.octaves: found 1000.*\ntest.toml:5: height.amplitude"));
}

TEST(Recipe, AnUnknownWordSuggestsTheNearest) {
  EXPECT_THAT(LayerError("type = 'noise'\nwavelenght = 5"), HasSubstr("did you mean \"wavelength\"?"));
  EXPECT_THAT(LayerError("type = 'Noise'"), HasSubstr("did you mean \"noise\"?"));
  EXPECT_THAT(LayerError("type = 'noise'\nwhere = { slop = [0, 3] }"),
              AllOf(HasSubstr("height.where.slop"), HasSubstr("\"slope\"?")));
  EXPECT_THAT(ErrorOf("name = 'a'\nsea-level = 3"), HasSubstr("did you mean \"sea_level\"?"));
  EXPECT_THAT(ErrorOf("name = 'a'\n[[heights]]"), HasSubstr("did you mean \"height\"?"));
}

TEST(Recipe, NumbersThatMakeNoSenseAreRefused) {
  for (const std::string line :
       {"wavelength = nan", "wavelength = inf", "wavelength = -1", "octaves = 0", "octaves = 2.5",
        "amplitude = 1e9", "persistence = 7", "lacunarity = 0", "strength = nan"}) {
    EXPECT_THAT(LayerError("type = 'noise'\n" + line),
                HasSubstr(":4: height." + line.substr(0, line.find(' ')) + ": found"));
  }
  EXPECT_THAT(LayerError("type = 'noise'\nwhere = { slope = [nan, 3] }"), HasSubstr("found [nan, 3]"));
  EXPECT_THAT(LayerError("type = 'noise'\nwhere = { slope = [40, 3] }"), HasSubstr("from low to high"));
  EXPECT_THAT(LayerError("type = 'noise'\nwhere = { slope = [100, 120] }"), HasSubstr("meets 0 to 90"));
  EXPECT_THAT(ErrorOf("name = 'a'\n[grid]\ncells = 100"), HasSubstr("32, 64, 128"));
  EXPECT_THAT(ErrorOf("name = 'a'\ngenerator = 3"), HasSubstr("generator: found 3"));
  EXPECT_THAT(ErrorOf("name = '../a'"), HasSubstr("without slashes"));
}

TEST(Recipe, CyclesAndReadsOfLaterStagesAreErrors) {
  EXPECT_THAT(ErrorOf("name = 'a'\n[[mask]]\nname = 'x'\nnot = 'y'\n[[mask]]\nname = 'y'\nany = ['x']"),
              HasSubstr("cycle x -> y -> x"));
  EXPECT_THAT(LayerError("type = 'noise'\nwhere = { flow = [0.5, 1] }\n[[height]]\ntype = 'erosion'"),
              AllOf(HasSubstr(":4: height.where: reads `flow`"), HasSubstr("after an erosion layer")));
  EXPECT_THAT(
      LayerError("type = 'noise'\nwhere = 'm'\n[[mask]]\nname = 'm'\nsurface = 's'\n[[surface]]\nname = 's'"),
      HasSubstr("reads `surface`"));
  EXPECT_THAT(LayerError("type = 'erosion'\n[[height]]\ntype = 'noise'\nwhere = { water_depth = [1, 2] }"),
              HasSubstr("reads `water_depth`"));
  EXPECT_THAT(TryWorld("name = 'a'\n[[height]]\ntype = 'erosion'\n[[height]]\ntype = 'noise'\nwhere = { flow "
                       "= [0.5, 1] }"),
              IsOk());
  EXPECT_THAT(LayerError("type = 'erosion'\n[[height]]\ntype = 'erosion'"),
              HasSubstr("second erosion layer"));
}

TEST(Recipe, ExcessIsRefusedAtTheLayerThatCausesIt) {
  std::string halo = "name = 'a'\n";
  for (int i = 0; i < 20; ++i) halo += "[[height]]\ntype = 'smooth'\nradius = 16\n";
  EXPECT_THAT(ErrorOf(halo), AllOf(HasSubstr("test.toml:51: height.type"), HasSubstr("read 272 samples")));
  std::string cost = "name = 'a'\n";
  for (int i = 0; i < 200; ++i) cost += "[[height]]\ntype = 'noise'\nbasis = 'cellular'\noctaves = 24\n";
  EXPECT_THAT(ErrorOf(cost), HasSubstr("passes over a tile; allowed: 20000"));
  std::string nested = "{ slope = [0, 1] }";
  for (int i = 0; i < 40; ++i) nested = "{ not = " + nested + " }";
  EXPECT_THAT(LayerError("type = 'noise'\nwhere = " + nested), HasSubstr("nested too deeply"));
  std::string dotted = "a";
  for (int i = 0; i < 100000; ++i) dotted += ".a";
  EXPECT_THAT(ErrorOf(dotted + " = 1"), HasSubstr("at most 64 parts"));
}

TEST(Recipe, AWideShapePaysForEachOfItsSegments) {
  const std::string road =
      "type = 'path'\nname = 'road'\npoints = [[0, 0], [200000, 0]]\n[[height]]\ntype = 'constant'\n";
  EXPECT_EQ(LayerError(road + "where.path = { name = 'road', within = 100 }"), "");
  EXPECT_THAT(LayerError(road + "where.path = { name = 'road', within = 100000 }"),
              HasSubstr("passes over a tile"));

  std::string corners;
  for (int i = 0; i < 4000; ++i) corners += "[" + std::to_string(i) + ", " + std::to_string(i % 2) + "], ";
  const auto six_polygons = [&](const std::string& soft) {
    std::string layer = "type = 'constant'\nwhere.any = [";
    for (int i = 0; i < 6; ++i)
      layer += "{ polygon = { points = [" + corners + "], soft = " + soft + std::to_string(i) + " } },";
    return LayerError(layer + "]");
  };
  EXPECT_EQ(six_polygons("1"), "");
  EXPECT_THAT(six_polygons("100"), HasSubstr("passes over a tile"));
}

TEST(Recipe, LayersWithBoundsCannotPileUpWithoutLimit) {
  std::string recipe =
      "name = 'a'\ngrid.cells = 32\n[[height]]\ntype = 'path'\nname = 'road'\npoints = [[0, 0], [50000, "
      "0]]\n";
  for (int i = 0; i < 16; ++i)
    recipe += "[[height]]\ntype = 'constant'\nwhere.path = { name = 'road', within = 50000 }\n";
  const WorldPtr world = WorldFrom(recipe);
  EXPECT_THAT(InlineRunner().Run(ValueOf(HeightStep(world, {}))),
              FailsWith(absl::StatusCode::kResourceExhausted, "passes"));
  EXPECT_THAT(InlineRunner().Run(ValueOf(HeightStep(world, {0, 5000}))), IsOk());
}

TEST(Recipe, AnErrorGivesItsLimitsInFull) {
  EXPECT_THAT(ErrorOf("name = 'a'\n[[agent]]\nname = 'b'\nmax_tiles = 0"), HasSubstr(" to 4194304"));
}

// Spelt out, the last of these masks would have 2^30 parts.
TEST(Recipe, ANamedMaskIsPaidForOnce) {
  std::string recipe = "name = 'a'\n[grid]\ncells = 32\n[[mask]]\nname = 'm0'\ncircle = { radius = 10 }\n";
  for (int i = 1; i <= 30; ++i) {
    const std::string before = "'m" + std::to_string(i - 1) + "'";
    recipe += "[[mask]]\nname = 'm" + std::to_string(i) + "'\nall = [" + before + ", " + before + "]\n";
  }
  const Grid<uint8_t> mask = Generator(recipe).Mask({}, "m30");
  EXPECT_EQ(mask.at(5, 5), 255);
  EXPECT_EQ(mask.at(9, 9), 0);
}

TEST(Recipe, AFileAsPeopleSaveItIsTheSameWorld) {
  const std::string clean =
      "name = 'vall\xC3\xA9\x65'\nseed = 7\n[[height]]\ntype = 'noise'\noctaves = 4\namplitude = 20.0\n";
  const auto replaced = [&](const char* from, const char* to) {
    return std::regex_replace(clean, std::regex(from), to);
  };
  const auto utf16 = [&](bool big, bool marked) {
    std::string bytes = !marked ? "" : big ? "\xFE\xFF" : "\xFF\xFE";
    for (const char letter : replaced("\xC3\xA9", "\xE9"))
      bytes += big ? std::string{'\0', letter} : std::string{letter, '\0'};
    return bytes;
  };
  const WorldPtr expected = WorldFrom(clean);
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + clean, replaced("\n", "\r\n"), replaced("\n", "\r"), replaced("20.0", "20"),
        replaced("= 4", "= 4.0"), replaced("= 7", "= 7.0"), utf16(false, true), utf16(true, true)}) {
    EXPECT_EQ(WorldFrom(saved)->info.name, expected->info.name);
    EXPECT_EQ(WorldFrom(saved)->digest, expected->digest);
    EXPECT_EQ(HeightKey(saved), HeightKey(clean));
  }
  EXPECT_THAT(ErrorOf(replaced("\xC3\xA9", "\xE9")),
              AllOf(HasSubstr("test.toml:1:"), HasSubstr("save the file as UTF-8")));
  EXPECT_THAT(ErrorOf(utf16(false, false)), AllOf(HasSubstr(":1:"), HasSubstr("without a byte-order mark")));
  EXPECT_THAT(ErrorOf(utf16(true, true) + "x"), HasSubstr("byte 0x78 is not UTF-16BE"));
  EXPECT_THAT(ErrorOf("\xEF\xBB\xBF\r\r\xE9 = 1"), HasSubstr(":3: byte 0xE9 is not UTF-8"));
  EXPECT_THAT(ErrorOf(clean + "\x1A"), HasSubstr("Ctrl-Z"));
  EXPECT_THAT(ErrorOf(replaced("'noise'", "\u201Cnoise\u201D")),
              AllOf(HasSubstr(":4:"), HasSubstr("straight quotes")));
  EXPECT_THAT(ErrorOf(replaced("20.0", "20,5")), HasSubstr("decimal point"));
}

TEST(Recipe, WindowsPathsFindTheirFiles) {
  const Files files{{"maps/tile.r16", std::string(8, '\x10')}};
  for (const std::string path : {"'maps\\tile.r16'", "\"maps\\\\tile.r16\"", "\"maps\\tile.r16\""}) {
    EXPECT_THAT(TryWorld("name = 'a'\n[[height]]\ntype = 'stamp'\nimage = " + path, files), IsOk()) << path;
  }
  EXPECT_THAT(LayerError("type = 'stamp'\nimage = \"maps\\dem.tif\""), HasSubstr("forward slashes"));
  EXPECT_THAT(LayerError("type = 'stamp'\nimage = 'gone.png'"),
              HasSubstr(":4: height.image: \"gone.png\": no such file"));
}

TEST(Recipe, EveryBitOfTheSeedCounts) {
  const auto heights = [](const std::string& seed) {
    return Generator("name = 'a'\nseed = " + seed + "\n[grid]\ncells = 32\n[[height]]\ntype = 'noise'")
        .Heights({});
  };
  const Grid<float> zero = heights("0");
  for (int bit = 0; bit < 64; ++bit)
    EXPECT_FALSE(SameBits(zero, heights("'" + std::to_string(uint64_t{1} << bit) + "'"))) << bit;
  EXPECT_TRUE(SameBits(heights("42"), heights("'42'")));
  EXPECT_TRUE(SameBits(heights("-1"), heights("'18446744073709551615'")));
  EXPECT_FALSE(SameBits(heights("'misty'"), heights("'mistz'")));
}

TEST(Recipe, AddingALayerMovesNoOther) {
  const std::string head = "name = 'a'\n[grid]\ncells = 32\n";
  const std::string noise = "[[height]]\ntype = 'noise'\n";
  const Grid<float> alone = Generator(head + noise).Heights({});
  EXPECT_TRUE(SameBits(alone, Generator(head + "[[height]]\ntype = 'constant'\n" + noise).Heights({})));
  EXPECT_TRUE(SameBits(alone, Generator(head + noise + "name = 'new'\namplitude = 0\n" + noise).Heights({})));
  EXPECT_FALSE(SameBits(alone, Generator(head + noise + "seed = 1").Heights({})));
}

TEST(Recipe, AKeyChangesWithWhatTheTileIsMadeFromAndNothingElse) {
  const std::string noise = "[[height]]\ntype = 'noise'\n";
  const Key key = HeightKey("name = 'a'\n" + noise);
  EXPECT_EQ(key, HeightKey("name = 'b'  # Renamed.\n" + noise + "octaves = 6\n[[surface]]\nname = 'moss'"));
  EXPECT_NE(key, HeightKey("name = 'a'\nseed = 1\n" + noise));
  EXPECT_NE(key, HeightKey("name = 'a'\n[grid]\ncell_size = 2\n" + noise));
  for (const std::string line : {"octaves = 5", "blend = 'max'", "strength = 0.5", "basis = 'simplex'",
                                 "where = { height = [0, 1] }"}) {
    EXPECT_NE(key, HeightKey("name = 'a'\n" + noise + line)) << line;
  }
}

// Set TERRANE_UPDATE_DOCS to write it afresh.
TEST(Docs, TheReferenceListsEveryKey) {
  const auto path = SourceDir() / "docs/recipe-reference.md";
  if (std::getenv("TERRANE_UPDATE_DOCS") != nullptr) std::ofstream(path) << RecipeReference();
  EXPECT_EQ(ReadFileBytes(path), RecipeReference());
}

TEST(Docs, TheRecipeGuidesExamplesLoad) {
  int examples = 0;
  for (const std::string page :
       {"docs/first-world.md", "docs/recipes.md", "docs/erosion.md", "docs/biomes.md", "docs/surfaces.md",
        "docs/ecology.md", "docs/environment.md", "docs/landforms.md"}) {
    const std::string text = ReadFileBytes(SourceDir() / page);
    for (size_t at = text.find("```toml\n"); at != std::string::npos;
         at = text.find("```toml\n", at + 1), ++examples) {
      const std::string example = text.substr(at + 8, text.find("```", at + 8) - at - 8);
      EXPECT_THAT(TryWorld(example.starts_with("name") ? example : "name = 'a'\n" + example,
                           {{"massif.r16", std::string(8, '\x10')}}),
                  IsOk())
          << example;
    }
  }
  EXPECT_GE(examples, 6);
}

}  // namespace
}  // namespace terrane
