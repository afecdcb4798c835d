find_package(OpenSSL REQUIRED)

terrane_library(step
  SOURCES inline_runner.cc key.cc
  PUBLIC terrane::base
  PRIVATE absl::strings OpenSSL::Crypto)
