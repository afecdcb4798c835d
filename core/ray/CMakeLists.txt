# The server and the streamers both cast rays with this.
terrane_library(ray SOURCES *.cc PUBLIC terrane::tile PRIVATE absl::strings)
