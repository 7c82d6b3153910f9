find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(Crc32c CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cc)
add_library(p2o_cli STATIC ${sources})
target_include_directories(p2o_cli PUBLIC ${PROJECT_SOURCE_DIR}/client)
target_link_libraries(p2o_cli PUBLIC p2o_pipeline
                              PRIVATE p2o_warnings p2o_access p2o_stubs CLI11::CLI11 Crc32c::crc32c indicators::indicators
                                      p2o_verify absl::log_globals utf8_range::utf8_validity)

add_executable(p2o-client main.cc)
target_link_libraries(p2o-client PRIVATE p2o_warnings p2o_cli)
