# Builds everything with -fsanitize=${P2O_SANITIZERS}, against libraries that were built without it.

# Declared in every build, for clang-tidy, and before the flags: the runtimes call it before they are ready
# for instrumented code.
add_library(p2o_sanitizer_defaults OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/sanitizer_defaults.cc)
set_target_properties(p2o_sanitizer_defaults PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(NOT P2O_SANITIZERS)
  return()
endif()

link_libraries($<TARGET_OBJECTS:p2o_sanitizer_defaults>)
add_compile_options(-fsanitize=${P2O_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${P2O_SANITIZERS})
add_compile_definitions(P2O_SANITIZED)

if(P2O_SANITIZERS MATCHES address)
  # Otherwise Abseil's hash tables, and every class that holds one, have another layout than in the libraries.
  add_compile_definitions(NDEBUG_SANITIZER)
endif()
if(P2O_SANITIZERS MATCHES fuzzer)
  add_compile_options(-fsanitize-recover=undefined) # With halt_on_error=0, one run then lists every place.
endif()
if(P2O_SANITIZERS STREQUAL thread)
  # Seeing either macro, protobuf's headers add a field to every message, which the prebuilt libonnx lacks.
  # Only -w silences the warning about the second.
  add_compile_options(-U__SANITIZE_THREAD__ -U__has_feature -w -D_GLIBCXX_TSAN=1)
endif()
