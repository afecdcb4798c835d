find_package(prometheus-cpp REQUIRED)

terrane_library(service
  SOURCES access_rules.cc compare_worlds.cc file_methods.cc guarded_call.cc join_line.cc methods.cc metrics.cc
          navigation_methods.cc place_methods.cc reply.cc reply_buffer.cc request_weight.cc schema_methods.cc
          export_methods.cc query_methods.cc region_export.cc
          service.cc step_reply.cc store_methods.cc stream_methods.cc task_threads.cc tile_messages.cc tile_methods.cc
          tile_stream.cc token_methods.cc view_sender.cc waiting_threads.cc world_methods.cc
  PUBLIC terrane::access terrane::scheduler terrane::worlds
  PRIVATE absl::strings fmt::fmt prometheus-cpp::core terrane::changes terrane::log terrane::tile_kinds
          terrane::codec terrane::exports terrane::tile_files terrane::toml terrane::view)
