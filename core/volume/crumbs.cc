#include "core/volume/crumbs.h"

#include <algorithm>
#include <numeric>

namespace terrane {
namespace {

// In vertices of a generated cave. Others count for more, since somebody may have carved them on purpose.
constexpr int kLargestCrumb = 192;
constexpr int kCarvedVertex = 4;

// For each vertex, the least of those that triangles join it to.
std::vector<uint32_t> PiecesOf(const VolumeBlock& block) {
  std::vector<uint32_t> parents(block.vertices.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](uint32_t vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  for (const auto& triangle : block.triangles) {
    const std::array roots{root(triangle[0]), root(triangle[1]), root(triangle[2])};
    parents[roots[0]] = parents[roots[1]] = parents[roots[2]] = std::ranges::min(roots);
  }
  for (uint32_t& parent : parents) parent = parents[parent];
  return parents;
}

}  // namespace

void DropCrumbs(std::span<const RockShape* const> shapes, VolumeBlock& block) {
  const std::vector<uint32_t> pieces = PiecesOf(block);
  std::vector<int> sizes(pieces.size());
  for (size_t i = 0; i < pieces.size(); ++i) {
    const RockVertex& vertex = block.vertices[i];
    const bool goes_on =
        !vertex.bare || Min(vertex.x, vertex.z) == 0 || Max(vertex.x, vertex.z) == kBlockCells;
    sizes[pieces[i]] += goes_on ? kLargestCrumb + 1 : vertex.mouth_distance < 0 ? kCarvedVertex : 1;
  }
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (sizes[pieces[i]] > kLargestCrumb) continue;
    const Position at = block.PlaceOf(block.vertices[i]);
    const auto is_at = [&](const RockShape::End& end) {
      return Length(Apart(OnMap(at), OnMap(end.at)), at.y - end.at.y) < 2 * block.cells.spacing();
    };
    const auto is_meant = [&](const RockShape* shape) {
      return shape->widest() < 2.5 * block.cells.spacing() && shape->from.mouth_distance < 0 &&
             (is_at(shape->from) || is_at(shape->to));
    };
    if (std::ranges::any_of(shapes, is_meant)) sizes[pieces[i]] += kLargestCrumb;
  }
  const auto is_crumb = [&](uint32_t vertex) { return sizes[pieces[vertex]] <= kLargestCrumb; };
  if (std::erase_if(block.triangles, [&](const auto& triangle) { return is_crumb(triangle[0]); }) == 0)
    return;

  std::vector<uint32_t> numbers(pieces.size());
  uint32_t count = 0;
  for (uint32_t i = 0; i < pieces.size(); ++i) {
    if (!is_crumb(i)) block.vertices[numbers[i] = count++] = block.vertices[i];
  }
  block.vertices.resize(count);
  for (auto& triangle : block.triangles)
    triangle = {numbers[triangle[0]], numbers[triangle[1]], numbers[triangle[2]]};
}

}  // namespace terrane
