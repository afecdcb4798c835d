terrane_library(water SOURCES *.cc PUBLIC terrane::feature)
