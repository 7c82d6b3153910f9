find_package(GTest CONFIG REQUIRED GLOBAL)

file(GLOB_RECURSE test_lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM test_lists ${CMAKE_CURRENT_LIST_FILE})
list(TRANSFORM test_lists REPLACE "/CMakeLists.txt$" "" OUTPUT_VARIABLE test_folders)

# p2o_test(NAME libraries...) makes the GoogleTest program NAME from the sources in and under this folder,
# except those of a subfolder with its own CMakeLists.txt. It is one ctest entry, because loading the
# shared libraries costs more than most cases do.
function(p2o_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  foreach(folder IN LISTS test_folders)
    cmake_path(IS_PREFIX folder ${CMAKE_CURRENT_SOURCE_DIR} is_here_or_above)
    if(NOT is_here_or_above)
      file(GLOB_RECURSE others ${folder}/*.cc)
      list(REMOVE_ITEM sources ${others})
    endif()
  endforeach()
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE P2O_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE p2o_warnings ${ARGN} GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

# Every folder with a CMakeLists.txt is added here, so none adds its own subfolders. One that needs gRPC
# returns early unless P2O_BUILD_PROGRAMS is on.
foreach(folder IN LISTS test_folders)
  add_subdirectory(${folder})
endforeach()
