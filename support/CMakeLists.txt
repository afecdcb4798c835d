terrane_library(endpoint SOURCES endpoint.cc PUBLIC terrane::base PRIVATE absl::strings)
if(TERRANE_PARTS STREQUAL "client")
  return()
endif()

target_sources(terrane_endpoint PRIVATE listening.cc)

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What both programs need from the operating system.
terrane_library(support
  SOURCES command_line.cc files.cc locked_folder.cc percent.cc store_notes.cc
  PUBLIC terrane::base
  PRIVATE absl::strings CLI11::CLI11 fmt::fmt)
# Parsing a command line takes no time, and optimising CLI11 takes plenty.
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS "TERRANE_VERSION=\"${PROJECT_VERSION}\"")

terrane_library(named_file SOURCES named_file.cc PRIVATE terrane::text)

terrane_library(json COLD SOURCES json.cc PUBLIC nlohmann_json::nlohmann_json)

add_subdirectory(tile_files)
add_subdirectory(export)
add_subdirectory(intake)
