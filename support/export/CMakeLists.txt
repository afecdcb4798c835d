find_package(TIFF 4.5 REQUIRED)

terrane_library(exports
  SOURCES *.cc
  PUBLIC terrane::json terrane::png terrane::support terrane::tile fmt::fmt
  PRIVATE absl::strings terrane::text terrane::tile_files TIFF::TIFF)
