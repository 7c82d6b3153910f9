find_package(Protobuf CONFIG REQUIRED)
find_package(Crc32c CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ONNX CONFIG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(simdjson CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# Each folder is one library, and depends only on those before it.
foreach(folder base archive graph paddle ops passes onnx checkpoint decompose consumers legalize precision
               options metadata report sources pipeline)
  add_subdirectory(${folder})
endforeach()
