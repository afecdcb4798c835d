// Trees, rocks and buildings as CSV files.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "support/export/layers.h"

namespace terrane::exports {

// An instance in an engine's own axes and units.
struct InstanceRow {
  std::string file;
  std::array<double, 3> position;
  double yaw = 0;
  std::array<double, 3> up;
};

// The unit vector that it leans along, as x east, y up and z south.
std::array<double, 3> UpOf(const Instance& instance);

// Writes all of `files`, even those that get no row.
void WriteInstances(Job& job, const Layers& layers, const std::vector<std::string>& files,
                    const std::function<InstanceRow(Point at, const Instance&)>& convert);

}  // namespace terrane::exports
