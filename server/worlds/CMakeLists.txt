terrane_library(worlds
  SOURCES editable_worlds.cc effect_cache.cc effect_maker.cc expiry.cc live_edits.cc open_world.cc past_versions.cc
          stored_images.cc subscribers.cc world_maker.cc world_store.cc
  PUBLIC absl::flat_hash_map terrane::history terrane::pipeline
  PRIVATE absl::cord absl::strings fmt::fmt spdlog::spdlog terrane::log)
