# How every Terrane target is built.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# COLD marks code that no tile or edit waits for. It is optimised less, and so builds in about half the time.
function(terrane_configure target)
  cmake_parse_arguments(ARG "COLD" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  if(ARG_SOURCES MATCHES "\\*")
    file(GLOB ARG_SOURCES CONFIGURE_DEPENDS ${ARG_SOURCES})
  endif()
  target_sources(${target} PRIVATE ${ARG_SOURCES})
  target_link_libraries(${target} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  # Nearly all of a file's time goes on the libraries' headers, so a target's files share one reading of them.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TERRANE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(TERRANE_UNITY AND ARG_SOURCES MATCHES "\\.cc")
    set_property(GLOBAL APPEND PROPERTY TERRANE_UNITY_TARGETS ${target})
  endif()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOGDI NOMINMAX WIN32_LEAN_AND_MEAN)
  endif()
  if(MSVC)
    # The macros that list a message's fields need the standard preprocessor.
    target_compile_options(${target} PRIVATE /bigobj /fp:precise /permissive- /utf-8
                                             $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
    return()
  endif()
  if(ARG_COLD)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  # A fused multiply-add rounds once where the source rounds twice, which would change a tile's bits from
  # one CPU to the next. The other two flags change no result; they let plain loops vectorise.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                                           -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<BOOL:${MINGW}>:-Wa,-mbig-obj>)
  # Loops that must not branch join their conditions with & and |.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:-Wno-bitwise-instead-of-logical;-Wno-bitwise-conditional-parentheses>")
  if(TERRANE_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# terrane_library(NAME [COLD] SOURCES file-or-pattern... [PUBLIC dependency...] [PRIVATE dependency...])
# Declares terrane::NAME. One folder is one library, and its dependencies say what it may touch.
function(terrane_library name)
  add_library(terrane_${name} STATIC)
  add_library(terrane::${name} ALIAS terrane_${name})
  target_compile_features(terrane_${name} PUBLIC cxx_std_20)
  terrane_configure(terrane_${name} ${ARGN})
endfunction()

# terrane_executable(NAME [COLD] SOURCES file... [PRIVATE dependency...])
function(terrane_executable name)
  add_executable(${name})
  terrane_configure(${name} ${ARGN})
endfunction()

# Gives a target the file `output`, which lists the name and bytes of each file that matches `pattern`.
function(terrane_embed target output pattern)
  set(script "${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake")
  file(GLOB files CONFIGURE_DEPENDS "${pattern}")
  add_custom_command(OUTPUT ${output} DEPENDS ${files} "${script}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DFILES=${files}" -DOUTPUT=${output} -P "${script}")
  target_sources(${target} PRIVATE ${output})
  target_include_directories(${target} SYSTEM PRIVATE "${PROJECT_BINARY_DIR}")
endfunction()

# Gives a target the messages of a .proto file in its folder that is no part of the API.
function(terrane_messages target proto)
  cmake_path(GET proto STEM name)
  add_custom_command(OUTPUT ${name}.pb.cc ${name}.pb.h DEPENDS ${proto} VERBATIM
    COMMAND protobuf::protoc "--proto_path=${CMAKE_CURRENT_SOURCE_DIR}" "--proto_path=${PROJECT_SOURCE_DIR}/proto"
            --cpp_out=. ${proto})
  target_sources(${target} PRIVATE ${name}.pb.cc)
  set_source_files_properties(${name}.pb.cc PROPERTIES COMPILE_OPTIONS "-w;$<$<NOT:$<BOOL:${MSVC}>>:-O1>")
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>")
endfunction()

# Sets `result` to the static libraries that other projects may link, and all of ours that those link.
function(terrane_client_libraries result)
  set(found "")
  set(waiting terrane::client terrane::editor terrane::live_navmesh)
  while(waiting)
    list(POP_FRONT waiting library)
    if(library MATCHES "^terrane::(.*)" AND TARGET ${library})
      list(APPEND found terrane_${CMAKE_MATCH_1})
      get_target_property(linked ${library} LINK_LIBRARIES)
      list(APPEND waiting ${linked})
    endif()
  endwhile()
  list(REMOVE_DUPLICATES found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Has the targets share one reading of the standard headers, which saves each a second. The client's libraries
# cannot, since they are compiled for a shared library.
function(terrane_precompile_common_headers)
  get_property(targets GLOBAL PROPERTY TERRANE_UNITY_TARGETS)
  terrane_client_libraries(libraries)
  list(REMOVE_ITEM targets ${libraries})
  file(CONFIGURE OUTPUT common_headers.cc CONTENT "")
  terrane_library(common_headers SOURCES "${CMAKE_CURRENT_BINARY_DIR}/common_headers.cc" PRIVATE absl::statusor)
  target_precompile_headers(terrane_common_headers PRIVATE <algorithm> <chrono> <cmath> <functional> <map> <memory>
    <mutex> <optional> <set> <span> <string> <thread> <vector> <absl/status/statusor.h>)
  foreach(target IN LISTS targets)
    target_precompile_headers(${target} REUSE_FROM terrane_common_headers)
    # GCC 12 then finds overruns in std::string's own code that cannot happen.
    target_compile_options(${target} PRIVATE
      "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;-Wno-stringop-overflow;-Wno-restrict>")
  endforeach()
endfunction()
