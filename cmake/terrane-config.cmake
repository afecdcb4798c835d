# find_package(terrane [COMPONENTS c client live_navmesh]). With no components, it is `c` and `client`.
#
#   c             terrane::c, which needs no other package
#   client        terrane::client and terrane::editor, which need gRPC, Protobuf, Abseil, curl, OpenSSL, zlib and zstd
#   live_navmesh  those and terrane::live_navmesh, which also needs Detour
include(CMakeFindDependencyMacro)

if(NOT terrane_FIND_COMPONENTS)
  set(terrane_FIND_COMPONENTS c client)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/c-targets.cmake")

if("client" IN_LIST terrane_FIND_COMPONENTS OR "live_navmesh" IN_LIST terrane_FIND_COMPONENTS)
  find_package(Protobuf QUIET CONFIG)
  if(NOT Protobuf_FOUND)
    find_dependency(Protobuf)
  endif()
  find_dependency(absl)
  find_dependency(CURL)
  find_dependency(gRPC CONFIG)
  find_dependency(OpenSSL)
  find_dependency(ZLIB)
  find_dependency(zstd)
  include("${CMAKE_CURRENT_LIST_DIR}/Zstd.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/client-targets.cmake")
endif()

if("live_navmesh" IN_LIST terrane_FIND_COMPONENTS)
  list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
  find_dependency(Recast)
  list(POP_BACK CMAKE_MODULE_PATH)
endif()

foreach(_terrane_component IN LISTS terrane_FIND_COMPONENTS)
  if(TARGET terrane::${_terrane_component})
    set(terrane_${_terrane_component}_FOUND TRUE)
  elseif(terrane_FIND_REQUIRED_${_terrane_component})
    set(terrane_FOUND FALSE)
    set(terrane_NOT_FOUND_MESSAGE "This Terrane has no component '${_terrane_component}'.")
  endif()
endforeach()
