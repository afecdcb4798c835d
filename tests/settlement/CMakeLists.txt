# Optimised, since it walks every metre of road.
terrane_library(inspection SOURCES inspection.cc PUBLIC terrane::test_worlds PRIVATE fmt::fmt)

terrane_test(settlement_test
  SOURCES country_test.cc settlement_test.cc
  PRIVATE fmt::fmt terrane::inspection)
