find_package(Boost 1.74 REQUIRED)

terrane_library(height
  SOURCES
    box_index.cc canvas.cc falloff_layer.cc ground_probes.cc height_stack.cc lake_layer.cc layer.cc
    layer_types.cc level_layers.cc path_layers.cc remap_layers.cc source_layers.cc stamp_layer.cc
    stamp_shapes.cc thermal_layer.cc
  PUBLIC terrane::mask
  PRIVATE Boost::headers)
