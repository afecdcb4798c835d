terrane_library(sites SOURCES *.cc PUBLIC terrane::mask terrane::route PRIVATE terrane::toml)
