# Between core's types and their messages, both ways, for the server and the client alike.
terrane_library(codec SOURCES *.cc PUBLIC terrane::proto terrane::tile PRIVATE absl::strings terrane::packing terrane::ray)
