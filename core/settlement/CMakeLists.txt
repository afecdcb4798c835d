terrane_library(settlement SOURCES *.cc PUBLIC terrane::biome terrane::volume terrane::water)
