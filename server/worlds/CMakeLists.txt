# The bundled recipes are part of the program, so that it runs from any directory.
file(GLOB recipes CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/worlds/*.toml")
add_custom_command(
  OUTPUT bundled_recipes.inc
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${recipes}" -DOUTPUT=bundled_recipes.inc
          -P "${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake"
  DEPENDS ${recipes} "${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake"
  COMMENT "Embedding the bundled worlds"
  VERBATIM)

find_package(SQLite3 3.35 REQUIRED)

add_custom_command(
  OUTPUT stored.pb.cc stored.pb.h
  COMMAND protobuf::protoc "--proto_path=${CMAKE_CURRENT_SOURCE_DIR}" --cpp_out=. stored.proto
  DEPENDS stored.proto
  VERBATIM)

terrane_library(worlds
  SOURCES subscribers.cc world_store.cc
  PUBLIC terrane::pipeline
  PRIVATE absl::cord fmt::fmt)

terrane_library(editable_worlds
  SOURCES archive.cc batch.cc bundled_recipes.inc copies.cc edit_forms.cc editable_worlds.cc followed_files.cc
          history.cc listings.cc open_world.cc recipe_changes.cc recipe_files.cc records.cc requests.cc sqlite.cc
          sqlite_backend.cc stored.pb.cc stored_images.cc world_maker.cc
  PUBLIC terrane::proto terrane::worlds
  PRIVATE absl::strings fmt::fmt spdlog::spdlog SQLite::SQLite3 terrane::support)
target_link_libraries(terrane_editable_worlds PRIVATE terrane::named_file)
target_include_directories(terrane_editable_worlds SYSTEM PRIVATE "${PROJECT_BINARY_DIR}")
set_source_files_properties(stored.pb.cc PROPERTIES COMPILE_OPTIONS -w)

find_package(PostgreSQL 12 REQUIRED)

terrane_library(postgres_backend
  SOURCES postgres.cc postgres_backend.cc postgres_pool.cc postgres_schema.cc
  PUBLIC terrane::base
  PRIVATE absl::strings fmt::fmt PostgreSQL::PostgreSQL spdlog::spdlog)
