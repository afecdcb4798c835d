# It needs little, so that it is quick to build with other compilers and for other CPUs.
terrane_executable(golden_test SOURCES digests.cc golden_test.cc PRIVATE GTest::gtest_main terrane::test_worlds)
target_compile_options(golden_test PRIVATE -O0)
gtest_discover_tests(golden_test DISCOVERY_MODE PRE_TEST)

terrane_test(foundation_test
  SOURCES address_test.cc compact_test.cc math_test.cc packing_test.cc step_test.cc
  PRIVATE absl::strings terrane::packing terrane::step terrane::tile)

terrane_test(terrain_test
  SOURCES
    drawn_test.cc erosion_test.cc landform_test.cc layer_test.cc mask_test.cc noise_test.cc recipe_test.cc
    river_test.cc seam_test.cc stamp_test.cc water_test.cc
  PRIVATE terrane::test_worlds)

terrane_executable(scan_water SOURCES scan_water.cc PRIVATE terrane::test_worlds)
