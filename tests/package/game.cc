// Sets the ground at the origin to 12.5 m, and prints what it then reads there. Usage: game HOST:PORT
#include <iostream>

#include "client/cpp/client.h"
#include "client/cpp/editor.h"
#include "client/cpp/streamer.h"

int main(int argc, char** argv) {
  using namespace terrane::client;
  const Client client = Client::Connect(argc > 1 ? argv[1] : kDefaultServer).value();
  const HeightPatch patch = {.corner = {-1, -1}, .columns = 3, .heights = std::vector<float>(9, 12.5)};
  const Changed changed = Editor(client).ApplyEdits({.author = "game"}, {patch}).value();
  const Tile tile = client.GetTile({.kind = TileKind::kHeight}, {.revision = changed.revision}).value();
  std::cout << std::get<terrane::HeightTile>(tile.data).heights[0] << "\n";
}
