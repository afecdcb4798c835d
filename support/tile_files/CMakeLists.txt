# Tiles as files, and the parameters that shape them: for the CLI and for the server's HTTP port.
terrane_library(tile_files
  SOURCES *.cc
  PUBLIC terrane::json terrane::tile
  PRIVATE absl::strings fmt::fmt terrane::writers)
