find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Test files repeat the names of their helpers, and are changed one at a time.
set(TERRANE_UNITY OFF)

# terrane_test(NAME SOURCES file... [PRIVATE dependency...])
# One GoogleTest program. Test code is not optimised, which halves its build time, and shares one
# precompiled copy of the frameworks' headers.
function(terrane_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PRIVATE" ${ARGN})
  terrane_executable(${name} SOURCES ${ARG_SOURCES} PRIVATE terrane::test_support ${ARG_PRIVATE})
  target_compile_options(${name} PRIVATE -O0)
  target_precompile_headers(${name} REUSE_FROM terrane_test_support)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

add_subdirectory(support)
add_subdirectory(core)
if(TERRANE_PARTS STREQUAL "core")
  return()
endif()
add_subdirectory(server)
add_subdirectory(edits)
add_subdirectory(formats)
add_subdirectory(life)
add_subdirectory(nav)
add_subdirectory(queries)
add_subdirectory(bench)
add_subdirectory(client)
add_subdirectory(streams)
add_subdirectory(fuzz)
