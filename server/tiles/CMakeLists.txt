find_package(Threads REQUIRED)

# Knows steps and nothing of terrain or the network, so tools and benchmarks can link it alone.
terrane_library(scheduler
  SOURCES job_graph.cc memory_cache.cc outer_caches.cc ready_jobs.cc scheduler.cc
  PUBLIC terrane::step Threads::Threads
  PRIVATE absl::strings)

find_package(spdlog REQUIRED)
find_package(zstd REQUIRED)

terrane_library(byte_caches
  SOURCES byte_cache.cc disk_cache.cc
  PUBLIC terrane::step
  PRIVATE absl::strings spdlog::spdlog terrane::support zstd::libzstd_shared)

find_path(HIREDIS_INCLUDE_DIR hiredis/hiredis.h REQUIRED)
find_library(HIREDIS_LIBRARY hiredis REQUIRED)

terrane_library(shared_cache
  SOURCES redis.cc redis_pool.cc redis_url.cc shared_cache.cc
  PUBLIC terrane::byte_caches terrane::endpoint
  PRIVATE fmt::fmt spdlog::spdlog terrane::support terrane::tile ${HIREDIS_LIBRARY})
target_include_directories(terrane_shared_cache SYSTEM PRIVATE "${HIREDIS_INCLUDE_DIR}")

terrane_library(tile_kinds
  SOURCES encoded_format.cc tile_kinds.cc
  PUBLIC terrane::codec terrane::pipeline)
