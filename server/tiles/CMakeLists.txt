terrane_library(tile_kinds SOURCES *.cc PUBLIC terrane::codec terrane::pipeline PRIVATE terrane::packing)
