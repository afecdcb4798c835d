find_library(LERC Lerc REQUIRED)
find_library(LIBNOISE noise REQUIRED)
find_package(nlohmann_json REQUIRED)

terrane_executable(terrane-bench
  SOURCES
    bench.cc
    ../edits/postgres_server.cc
    cluster_bench.cc
    commits_bench.cc
    edits_bench.cc
    erosion_bench.cc
    fastnoise2.cc
    find_bench.cc
    finished_tile_bench.cc
    landform_bench.cc
    long_life_bench.cc
    main.cc
    nav_bench.cc
    nav_region_bench.cc
    noise_bench.cc
    packing_bench.cc
    path_bench.cc
    program.cc
    ray_bench.cc
    scale_bench.cc
    settlement_bench.cc
    stream_bench.cc
    throughput_bench.cc
    preview_bench.cc
    volume_bench.cc
    yardstick.cc
  PRIVATE terrane::nav_oracles terrane::scheduler terrane::test_worlds
          gRPC::grpc++ terrane::client terrane::codec terrane::recipe_files terrane::store terrane::editor terrane::memory_world_store terrane::rpc
          terrane::packing terrane::ray_oracles
          nlohmann_json::nlohmann_json ${LERC} ${LIBNOISE} ${CMAKE_DL_LIBS})
set_target_properties(terrane-bench PROPERTIES UNITY_BUILD ${unity_tests} UNITY_BUILD_BATCH_SIZE 8)
set_source_files_properties(../edits/postgres_server.cc cluster_bench.cc PROPERTIES
  COMPILE_DEFINITIONS "TERRANE_CLUSTER_SCRIPT=\"${PROJECT_SOURCE_DIR}/scripts/cluster\"")
