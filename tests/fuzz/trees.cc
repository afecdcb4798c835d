// Lists of trees, as `terrane split` reads them. An input is a byte that says if they are normalised and what
// their decimal mark is, and the file.
#include <unistd.h>

#include <fstream>

#include "client/split/tree_list.h"
#include "tests/fuzz/fuzz.h"

namespace terrane::fuzz {

void Try(std::string_view input) {
  constexpr std::optional<exports::DecimalMark> kMarks[] = {std::nullopt, exports::DecimalMark::kPoint,
                                                            exports::DecimalMark::kComma};
  const int choice = Choose(input, 2 * std::size(kMarks));
  const auto path = std::filesystem::temp_directory_path() / fmt::format("terrane-trees-{}", getpid());
  const std::string list = path.string() + ".csv";
  std::ofstream(list, std::ios::binary) << input;
  const exports::AxisCuts axis{.pixels = 65, .count = 2, .size = 2000};
  const auto trees = CutTreeList(list, choice % 2 == 1, kMarks[choice / 2], {axis, axis, "a"},
                                 *exports::Folder::Open(path).value());
  std::filesystem::remove(list);
  if (!trees.ok())
    return Expect(absl::IsInvalidArgument(trees.status()), "a bad list is an invalid argument");
  for (const Point tree : *trees)
    Expect(tree.x >= 0 && tree.x <= axis.size && tree.z >= 0 && tree.z <= axis.size, "a tree is on the map");
}

std::vector<std::string> Seeds() {
  return {"0species,x,y,z\npine,1,2,3\n\"a \"\"b\"\"\",1999.5,0,\"2,5\"\n",
          "1\xEF\xBB\xBFsep=;\r\nX;Z;\r\n0,5;1;\r\n",
          "4Trees\n\nx;z;age\n1.200,5;1\u00A0000;(1'200)\n7;2e1;5-\nTotal;;\n", "0x;z;note\n1,250;3.5;=1\n",
          std::string("0\xFF\xFEx\0\t\0z\0\n\0009\0\t\0007\0", 17)};
}

}  // namespace terrane::fuzz
