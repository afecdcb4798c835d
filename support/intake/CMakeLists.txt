find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

terrane_library(intake COLD
  SOURCES *.cc
  PUBLIC terrane::toml
  PRIVATE absl::strings fmt::fmt LibArchive::LibArchive terrane::heightmaps terrane::named_file terrane::support
          terrane::text ZLIB::ZLIB)
