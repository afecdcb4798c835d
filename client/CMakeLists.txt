add_subdirectory(cpp)
add_subdirectory(c)
if(TERRANE_PARTS STREQUAL "client")
  return()
endif()

add_subdirectory(split)
add_subdirectory(cli)
add_subdirectory(examples)

# Configuring fails if anything that `target` links, however indirectly, is outside the folders `allowed`.
function(terrane_require_links target allowed who)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  list(FILTER libraries INCLUDE REGEX "^terrane(::|_)")
  foreach(library IN LISTS libraries)
    get_target_property(folder ${library} SOURCE_DIR)
    file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${folder}")
    if(NOT folder MATCHES "^(${allowed})(/|$)")
      message(FATAL_ERROR "${target} links ${library}, from ${folder}, which ${who} may not use")
    endif()
    terrane_require_links(${library} "${allowed}" "${who}")
  endforeach()
endfunction()

# Clients stay thin, and a request flows one way through the server.
foreach(client terrane terrane_c)
  terrane_require_links(${client} "client|proto|support|core/(base|formats|ray|tile)" clients)
endforeach()
terrane_require_links(terrane-server "server|proto|support|core" "the server")
