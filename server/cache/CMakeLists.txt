find_package(zstd REQUIRED)
find_path(HIREDIS_INCLUDE_DIR hiredis/hiredis.h REQUIRED)
find_library(HIREDIS_LIBRARY hiredis REQUIRED)

terrane_library(cache
  SOURCES *.cc shared/*.cc
  PUBLIC absl::flat_hash_map terrane::endpoint terrane::step
  PRIVATE absl::strings fmt::fmt spdlog::spdlog terrane::support terrane::tile zstd::libzstd_shared ${HIREDIS_LIBRARY})
target_include_directories(terrane_cache SYSTEM PRIVATE "${HIREDIS_INCLUDE_DIR}")
