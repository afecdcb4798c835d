# The client, configured for a system that has none of its libraries here. Each stands in with its headers alone,
# from HEADERS, so the sources can be compiled but not linked. zstd is static only, as in vcpkg's static builds.
cmake_minimum_required(VERSION 3.25)
project(ports LANGUAGES C CXX)

foreach(library absl::status absl::statusor absl::strings CURL::libcurl gRPC::grpc++ OpenSSL::Crypto
                protobuf::libprotobuf Recast::Detour ZLIB::ZLIB zstd::libzstd_static)
  add_library(${library} INTERFACE IMPORTED)
endforeach()
include_directories(SYSTEM "${HEADERS}" "${HEADERS}/recastnavigation")
find_program(protoc protoc REQUIRED)
add_executable(protobuf::protoc IMPORTED)
set_target_properties(protobuf::protoc PROPERTIES IMPORTED_LOCATION "${protoc}")
macro(find_package name)
  set(${name}_FOUND TRUE)
endmacro()

set(TERRANE_WERROR ON CACHE BOOL "")
set(TERRANE_UNITY OFF CACHE BOOL "")
add_subdirectory(../.. terrane)
