# What tests and benchmarks share. Optimised, and free of the test frameworks.
terrane_library(shared_data SOURCES shared_data.cc)
target_compile_definitions(terrane_shared_data PRIVATE "TERRANE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
terrane_library(test_worlds
  SOURCES landform_measures.cc water_faults.cc worlds.cc
  PUBLIC terrane::pipeline terrane::shared_data)

terrane_library(test_support
  SOURCES main.cc
  PUBLIC terrane::base terrane::shared_data GTest::gmock rapidcheck)
target_compile_options(terrane_test_support PRIVATE -O0)
target_precompile_headers(terrane_test_support PRIVATE testing.h)

if(TERRANE_PARTS STREQUAL "all")
  terrane_library(memory_world_store SOURCES memory_world_store.cc PUBLIC terrane::worlds PRIVATE fmt::fmt)
endif()
