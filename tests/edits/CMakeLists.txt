terrane_test(edit_test
  SOURCES edit_index_test.cc edit_test.cc feature_test.cc flood_test.cc footing_test.cc generator_test.cc reach_test.cc
          road_mask_test.cc road_test.cc
  PRIVATE terrane::test_worlds terrane::tile_kinds)

terrane_test(store_test
  SOURCES backend_test.cc backends.cc damage_test.cc history_test.cc keep_test.cc long_life_test.cc
          postgres_server.cc postgres_test.cc store_test.cc survival_test.cc
  PRIVATE terrane::recipe_files terrane::store terrane::tile_kinds)
set_source_files_properties(postgres_server.cc PROPERTIES
  COMPILE_DEFINITIONS "TERRANE_CLUSTER_SCRIPT=\"${PROJECT_SOURCE_DIR}/scripts/cluster\"" SKIP_PRECOMPILE_HEADERS ON)
