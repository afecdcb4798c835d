// Every type of layer and mask, as patterns for fmt::format.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace terrane {

// In these, {0} and {1} are x and z near the tiles under test, {2} and {3} are 90 m on, and {4} is a length.
inline const std::map<std::string, std::vector<std::string>> kLayers{
    {"constant", {"height = 3"}},
    {"noise",
     {"wavelength = {4}\namplitude = 9\nfractal = 'ridged'",
      "wavelength = 900\noctaves = 2\nbasis = 'simplex'\nwarp = {4}",
      "wavelength = {4}\nbasis = 'cellular'\nstretch = 3\nrotation = 20"}},
    {"stamp",
     {"shape = 'mountain'\ncenter = [{0}, {1}]\nsize = 300\nrotation = 31",
      "shape = 'plateau'\ncenter = [{0}, {1}]\nsize = 150",
      "image = 'image.r32'\ncenter = [{0}, {1}]\nsize = {4}\nrotation = 10",
      "shape = 'crater'\nsize = 90\nrelative = true\nscatter = {{ density = 80, where = {{ slope = [0, 30] "
      "}} }}"}},
    {"falloff", {"center = [{0}, {1}]\nsize = 300", "shape = 'archipelago'\nsize = 200"}},
    {"curve", {"points = [[-20, -30], [0, 5], [40, 20]]"}},
    {"terrace", {"step = 6\ndip = 3"}},
    {"clamp", {"min = -8\nmax = 25\nsoft = 4"}},
    {"smooth", {"radius = {4}"}},
    {"flatten", {"center = [{0}, {1}]\nradius = {4}"}},
    {"thermal", {"iterations = 9\ntalus_angle = 10"}},
    {"path",
     {"points = [[{0}, {1}], [{2}, {1}], [{2}, {3}]]",
      "mode = 'channel'\npoints = [[{2}, {3}], [{0}, {1}]]"}},
    {"river", {"points = [[{0}, {3}], [{0}, {1}], [{2}, {3}]]\nshoulder = {4}"}},
    {"lake", {"center = [{0}, {1}]\nsize = 120"}},
    {"erosion",
     {"size = 400",
      "size = 900\nwhere = {{ not = {{ circle = {{ center = [{0}, {1}], radius = 30, soft = 20 }} }} }}"}},
};

// The masks that any height layer may read, and those that come later.
inline const std::map<std::string, std::string> kEarlyMasks{
    {"height", "{{ range = [0, 30], soft = 10 }}"},
    {"slope", "{{ range = [5, 30], soft = 8, radius = {4} }}"},
    {"aspect", "{{ range = [300, 100], soft = 40 }}"},
    {"curvature", "[-9, 0, 2, 9]"},
    {"noise", "{4}"},
    {"image", "{{ file = 'image.r32', center = [{0}, {1}], size = 200 }}"},
    {"circle", "{{ center = [{0}, {1}], radius = 70, soft = {4} }}"},
    {"box", "{{ center = [{0}, {1}], size = [150, {4}], rotation = 25, soft = 3 }}"},
    {"polygon", "{{ points = [[{0}, {1}], [{2}, {1}], [{2}, {3}]], soft = 9 }}"},
    {"path", "{{ points = [[{0}, {1}], [{2}, {3}]], within = {4}, soft = 2 }}"},
    {"mask", "'steep'"},
};
inline const std::map<std::string, std::string> kLateMasks{
    {"flow", "{{}}"},
    {"wetness", "{{}}"},
    {"sediment", "{{}}"},
    {"water_distance", "[0, 0, 1, {4}]"},
    {"water_depth", "[0, 2, 5, 9]"},
    {"surface", "'rock'"},
    {"temperature", "[0, 11, 12, 30]"},
    {"moisture", "[0, 0.5, 0.6, 1]"},
    {"sun", "[0, 0.5, 0.6, 1]"},
    {"soil", "[0, 0.5, 0.6, 3]"},
    {"above_sea", "[0, 9, 12, 40]"},
    {"below_cliffs", "{4}"},
    {"road", "true"},
    {"road_distance", "[0, 9, 12, 40]"},
    {"settlement", "'field'"},
    {"settlement_distance", "[0, 90, 120, 400]"},
    {"biome", "'heath'"},
    {"depth", "[0, {4}]"},
    {"mouth_distance", "[{4}, inf]"},
};
// Those that generator 1 refuses.
inline const std::map<std::string, std::string> kNewerMasks{{"rock", "['granite', 'shale', 'limestone']"}};

}  // namespace terrane
