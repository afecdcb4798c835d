find_package(embree 3 REQUIRED)

# Optimised, and shared with the benchmarks.
terrane_library(ray_oracles SOURCES ray_oracles.cc PUBLIC terrane::test_worlds PRIVATE embree)

terrane_test(query_test
  SOURCES explain_test.cc find_test.cc one_per_cell_test.cc ray_test.cc
  PRIVATE fmt::fmt terrane::codec terrane::ray_oracles)
