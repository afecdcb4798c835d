#include "core/mask/mask_types.h"

namespace terrane {

using MaskRead = FieldPtr(Section&, Scope&);
MaskRead ReadHeightMask, ReadSlopeMask, ReadAspectMask, ReadCurvatureMask;
MaskRead ReadFlowMask, ReadWetnessMask, ReadSedimentMask, ReadWaterDistanceMask, ReadWaterDepthMask;
MaskRead ReadCircleMask, ReadBoxMask, ReadPolygonMask, ReadPathMask;
MaskRead ReadNoiseMask, ReadImageMask, ReadNamedMask, ReadSurfaceMask, ReadBiomeMask;
MaskRead ReadTemperatureMask, ReadMoistureMask, ReadSunMask, ReadSoilMask;
MaskRead ReadAboveSeaMask, ReadBelowCliffsMask, ReadRoadMask, ReadRockMask;
MaskRead ReadRoadDistanceMask, ReadSettlementMask, ReadSettlementDistanceMask;
MaskRead ReadDepthMask, ReadMouthDistanceMask;

std::span<const MaskType> MaskTypes() {
  static constexpr MaskType kTypes[] = {
      {"height", "The ground's height in metres.", "range", ReadHeightMask},
      {"slope", "The ground's steepness, 0 to 90 degrees.", "range", ReadSlopeMask},
      {"aspect", "The way that a slope faces, in degrees clockwise from north. A range may wrap: [315, 45].",
       "range", ReadAspectMask},
      {"curvature", "How much the gradient falls in 100 m: above 0 on crests, below 0 in hollows.", "range",
       ReadCurvatureMask},
      {"flow",
       "How much water passes: 0 on crests, 0.5 where 0.1 km² drains through, and 1 where 1,000 km² does. "
       "Needs erosion.",
       "range", ReadFlowMask},
      {"wetness", "How much water lingers, 0 to 1: high on level ground that much drains to. Needs erosion.",
       "range", ReadWetnessMask},
      {"sediment", "Loose ground, 0 to 1: scree, fans, beaches and valley floors. Needs erosion.", "range",
       ReadSedimentMask},
      {"rock",
       "The bedrock: `granite`, `slate`, `limestone`, `sandstone`, `shale` or `clay`. Needs erosion and "
       "generator 2.",
       "name", ReadRockMask},
      {"water_distance", "Metres to the nearest sea, lake or river.", "range", ReadWaterDistanceMask},
      {"water_depth", "Metres of water over the ground; 0 where dry.", "range", ReadWaterDepthMask},
      {"above_sea", "Metres above the sea. With no sea, all ground is far above it.", "range",
       ReadAboveSeaMask},
      {"below_cliffs", "The ground near cliffs and lower than they are, where scree falls.", "within",
       ReadBelowCliffsMask},
      {"temperature", "The year's mean in °C, by belt, region and height.", "range", ReadTemperatureMask},
      {"moisture", "From 0, desert, to 1: by region, nearness to water and rain shadow.", "range",
       ReadMoistureMask},
      {"sun", "From 0, in shade all day, through 0.5 on open level ground, to 1.", "range", ReadSunMask},
      {"soil", "Metres of soil: deep in hollows and valleys, thin on slopes and crests.", "range",
       ReadSoilMask},
      {"biome", "The weight of these biomes.", "name", ReadBiomeMask},
      {"road", "The surface of every road and street, drawn or generated.", "on", ReadRoadMask},
      {"road_distance", "Metres to the nearest road or street, up to 800.", "range", ReadRoadDistanceMask},
      {"settlement", "One part of every settlement.", "part", ReadSettlementMask},
      {"settlement_distance", "Metres to the centre of the nearest settlement, up to 5,000.", "range",
       ReadSettlementDistanceMask},
      {"noise", "Noise from -1 to 1. Without a range or curve it is spread over 0 to 1.", "wavelength",
       ReadNoiseMask},
      {"image", "A picture laid on the map: 0 for black and outside it, 1 for white.", "file", ReadImageMask},
      {"circle", "A disc.", "", ReadCircleMask},
      {"box", "A rectangle.", "", ReadBoxMask},
      {"polygon", "The inside of an outline.", "points", ReadPolygonMask},
      {"path", "The ground near a named `path` or `river` layer, or near a line of its own.", "name",
       ReadPathMask},
      {"mask", "A named `[[mask]]`.", "name", ReadNamedMask},
      {"surface", "The share of the ground that these surfaces cover.", "name", ReadSurfaceMask},
      {"depth", "Metres under the ground. It holds only inside caves and tunnels.", "range", ReadDepthMask},
      {"mouth_distance", "Metres along a cave from its nearest mouth. It holds only inside.", "range",
       ReadMouthDistanceMask},
  };
  return kTypes;
}

}  // namespace terrane
