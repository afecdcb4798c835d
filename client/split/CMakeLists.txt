terrane_library(split
  SOURCES *.cc
  PUBLIC terrane::client terrane::exports terrane::heightmaps
  PRIVATE absl::strings terrane::editor terrane::intake terrane::text terrane::tile_files)
