terrane_library(route SOURCES *.cc PUBLIC terrane::nav)
