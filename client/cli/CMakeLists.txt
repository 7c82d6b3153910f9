find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Protobuf CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/allocator.cc ${CMAKE_CURRENT_SOURCE_DIR}/main.cc)
add_library(p2o_cli STATIC ${sources})
target_include_directories(p2o_cli PUBLIC ${PROJECT_SOURCE_DIR}/client)
target_link_libraries(p2o_cli PUBLIC p2o_pipeline
                              PRIVATE p2o_warnings p2o_verify absl::strings CLI11::CLI11 indicators::indicators
                                      utf8_range::utf8_validity ${CMAKE_DL_LIBS})

# What a program needs in order to load the module for --server. The run path is an RPATH, which also holds when
# a sanitizer makes the call.
add_dependencies(p2o_cli p2o_remote)
target_link_options(p2o_cli INTERFACE LINKER:--export-dynamic-symbol=*p2o*,--disable-new-dtags
                                      LINKER:-rpath,$<TARGET_FILE_DIR:p2o_remote>)

add_executable(p2o-client main.cc)
target_link_libraries(p2o-client PRIVATE p2o_warnings p2o_cli OpenSSL::Crypto)
if(NOT P2O_SANITIZERS)
  find_package(mimalloc CONFIG REQUIRED)
  target_sources(p2o-client PRIVATE allocator.cc)
  target_link_libraries(p2o-client PRIVATE mimalloc)
endif()
