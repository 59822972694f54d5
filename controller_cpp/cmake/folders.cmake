# One library for each folder, and the check that includes point the same way as the links.

# A library's files compile without waiting for the libraries that it uses.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

# The target of `transport/dds` is `transport_dds`. `LINKS` are other people's libraries.
function(add_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;KEEPS_TO_ITSELF;LINKS;WITHOUT")
  string(REPLACE / _ target ${folder})
  string(REPLACE / _ used "${arg_USES}")
  string(REPLACE / _ kept "${arg_KEEPS_TO_ITSELF}")
  file(GLOB sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(REMOVE_ITEM sources "" ${arg_WITHOUT})
  if(sources)
    add_library(${target} STATIC EXCLUDE_FROM_ALL ${sources})
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(${target} PUBLIC ${used} PRIVATE ${kept} ${arg_LINKS})
  else()
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${used})
  endif()

  set(visible ${folder})
  foreach(other IN LISTS used)
    list(APPEND visible ${visible_from_${other}})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set(visible_from_${target} ${visible} PARENT_SCOPE)
  list(APPEND visible ${arg_KEEPS_TO_ITSELF})
  list(JOIN visible , rule)
  set(include_rules ${include_rules} ${rule} PARENT_SCOPE)
endfunction()

# Call it after the last folder. Every build then begins with the check.
function(check_includes)
  add_custom_target(check_includes VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                    COMMAND ${CMAKE_COMMAND} "-DRULES=${include_rules}" -P cmake/check_includes.cmake)
  add_dependencies(common check_includes)
endfunction()
