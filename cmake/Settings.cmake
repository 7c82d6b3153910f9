# Compiler settings for the whole project, and the function that declares a library.

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 15)
  message(FATAL_ERROR "p2o needs the C++23 library of GCC 15, and this is GCC ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Use ./dev, or the compiler of environment.yml.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # GCC's module flags stop clang-tidy.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# The prebuilt Abseil links only with NDEBUG, so every build type defines it.
add_compile_definitions(NDEBUG)
add_link_options(LINKER:--as-needed)

# conda-forge's start-up file uses only baseline instructions, but has a note that asks for x86-64-v2, for which
# the loader would refuse the programs on an older processor. They are linked with a copy that lacks the note.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=Scrt1.o
                OUTPUT_VARIABLE start_file OUTPUT_STRIP_TRAILING_WHITESPACE)
if(EXISTS "${start_file}")
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/start)
  execute_process(COMMAND ${CMAKE_OBJCOPY} --remove-section=.note.gnu.property ${start_file}
                          ${PROJECT_BINARY_DIR}/start/Scrt1.o COMMAND_ERROR_IS_FATAL ANY)
  add_link_options(-B${PROJECT_BINARY_DIR}/start)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Sanitizers.cmake)

add_library(p2o_warnings INTERFACE)
target_compile_options(p2o_warnings INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                              $<$<BOOL:${P2O_WARNINGS_AS_ERRORS}>:-Werror>)

# p2o_library(NAME [PUBLIC targets...] [PRIVATE targets...]) makes p2o_NAME from this folder's sources.
function(p2o_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_library(p2o_${name} STATIC ${sources})
  target_link_libraries(p2o_${name} PRIVATE p2o_warnings ${ARGN})
endfunction()

# p2o_kernels(NAME) gives Highway to this folder's *_kernels.cc, and to no other source. A fused
# multiply-add would round otherwise on some processors, so the compiler may make none.
function(p2o_kernels name)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *_kernels.cc)
  target_link_libraries(p2o_${name} PRIVATE $<LINK_ONLY:hwy::hwy>)
  set_source_files_properties(${kernels} PROPERTIES
    COMPILE_DEFINITIONS "$<TARGET_PROPERTY:hwy::hwy,INTERFACE_COMPILE_DEFINITIONS>"
    COMPILE_OPTIONS "-isystem;$<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>;-ffp-contract=off"
    SKIP_PRECOMPILE_HEADERS ON)
endfunction()
