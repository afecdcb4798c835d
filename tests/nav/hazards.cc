#include "tests/nav/hazards.h"

#include <algorithm>
#include <cmath>

#include "core/pipeline/tile_steps.h"
#include "tests/nav/nav_worlds.h"

namespace terrane {

Hazards::Hazards(const WorldPtr& world, const Rect& tiles) : world_(world) {
  const GridSpec& grid = world->info.grid;
  const Rect around = tiles.Grown(1);
  quads_ = {around.x * grid.cells, around.z * grid.cells, around.width * grid.cells,
            around.height * grid.cells};
  heights_ = depths_ = Grid<float>({quads_.x, quads_.z, quads_.width + 1, quads_.height + 1}, 0);
  InlineRunner runner;
  ForEachPoint(around, [&](int64_t x, int64_t z) {
    heights_.Paste(ValueOf(runner.Run(ValueOf(HeightStep(world, {x, z}))))->heights);
    depths_.Paste(ValueOf(runner.Run(ValueOf(WaterStep(world, {x, z}))))->depth);
    const Point corner = grid.Corner({x, z});
    const auto vegetation = ValueOf(runner.Run(ValueOf(VegetationStep(world, {x, z}))));
    for (const Instance& instance : vegetation->instances) {
      solids_.push_back({{corner.x + instance.x, corner.z + instance.z}, instance});
    }
  });
  solids_near_.resize(quads_.area());
  for (size_t i = 0; i < solids_.size(); ++i) {
    const SpeciesInfo& species = world->info.species[solids_[i].instance.species];
    const double reach =
        std::max({species.radius, species.footprint_x, species.footprint_z}) * solids_[i].instance.scale +
        4 * grid.cell_size;
    const Rect near = Region{quads_, 0, grid.cell_size}.Within(Box::Around(solids_[i].center, reach)).rect;
    ForEachPoint(near, [&](int64_t x, int64_t z) {
      solids_near_[(z - quads_.z) * quads_.width + x - quads_.x].push_back(i);
    });
  }
}

double Hazards::Distance(const Solid& solid, Point point) const {
  const SpeciesInfo& species = world_->info.species[solid.instance.species];
  const double scale = solid.instance.scale;
  if (species.height * scale <= world_->info.agents.front().max_step) return kInfinity;
  const double away = std::hypot(point.x - solid.center.x, point.z - solid.center.z);
  if (species.footprint_x == 0) return species.radius > 0 ? away - species.radius * scale : kInfinity;
  const double angle =
      std::atan2(point.z - solid.center.z, point.x - solid.center.x) - solid.instance.yaw * kPi / 180;
  const double x = away * std::abs(std::cos(angle)) - species.footprint_x * scale / 2;
  const double z = away * std::abs(std::sin(angle)) - species.footprint_z * scale / 2;
  return x > 0 && z > 0 ? std::hypot(x, z) : std::max(x, z);
}

double Hazards::RoomAt(Point point) const {
  const int64_t x = FloorToInt(point.x / world_->info.grid.cell_size);
  const int64_t z = FloorToInt(point.z / world_->info.grid.cell_size);
  double room = kInfinity;
  for (const size_t i : solids_near_[(z - quads_.z) * quads_.width + x - quads_.x])
    room = std::min(room, Distance(solids_[i], point));
  return room;
}

std::string_view Hazards::At(Point point) const {
  const AgentInfo& agent = world_->info.agents.front();
  const double spacing = world_->info.grid.cell_size;
  const int64_t x = FloorToInt(point.x / spacing);
  const int64_t z = FloorToInt(point.z / spacing);
  const int far = point.x / spacing - static_cast<double>(x) + point.z / spacing - static_cast<double>(z) > 1;
  const double rise = std::hypot(heights_.at(x + 1, z + far) - heights_.at(x, z + far),
                                 heights_.at(x + far, z + 1) - heights_.at(x + far, z));
  if (std::atan2(rise, spacing) * 180 / kPi > agent.max_slope + 0.01) return "cliff";
  if (std::min({depths_.at(x + far, z + far), depths_.at(x + 1, z), depths_.at(x, z + 1)}) >
      agent.max_depth) {
    return "deep water";
  }
  return RoomAt(point) < 0 ? "solid" : "";
}

std::string_view Hazards::Along(const std::vector<Point>& corners) const {
  for (size_t i = 1; i < corners.size(); ++i) {
    const Point from = corners[i - 1];
    const Point run{corners[i].x - from.x, corners[i].z - from.z};
    const int steps = static_cast<int>(std::hypot(run.x, run.z) / 0.05) + 1;
    for (int step = 0; step <= steps; ++step) {
      const auto beside = [&](double x, double z) {
        return At({from.x + run.x * step / steps + x, from.z + run.z * step / steps + z});
      };
      const std::string_view hazard = beside(1e-3, 1e-3);
      if (!hazard.empty() && !beside(-1e-3, -1e-3).empty() && !beside(2e-3, -1e-3).empty() &&
          !beside(-2e-3, 1e-3).empty()) {
        return hazard;
      }
    }
  }
  return "";
}

float Hazards::GroundAt(Point point) const {
  const double column = point.x / world_->info.grid.cell_size;
  const double row = point.z / world_->info.grid.cell_size;
  const int64_t x = FloorToInt(column);
  const int64_t z = FloorToInt(row);
  return HeightInQuad(heights_.at(x, z), heights_.at(x + 1, z), heights_.at(x, z + 1),
                      heights_.at(x + 1, z + 1), static_cast<float>(column - std::floor(column)),
                      static_cast<float>(row - std::floor(row)));
}

}  // namespace terrane
