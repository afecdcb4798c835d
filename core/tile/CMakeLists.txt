terrane_library(tile SOURCES address.cc detour_format.cc nav_tile.cc world_info.cc PUBLIC terrane::base PRIVATE absl::strings)

find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)
terrane_library(packing
  SOURCES compact_format.cc compact_rounding.cc gzip.cc packing.cc packing_predictor.cc
  PUBLIC terrane::base
  PRIVATE ZLIB::ZLIB zstd::libzstd_shared)
