p2o_library(graph PUBLIC p2o_base PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
p2o_kernels(graph)

# One row for each version of each of ONNX's operators, for schema_registry.cc.
get_target_property(onnx_folders ONNX::onnx INTERFACE_INCLUDE_DIRECTORIES)
find_file(P2O_ONNX_OPERATOR_SETS onnx/defs/operator_sets.h HINTS ${onnx_folders} REQUIRED)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${P2O_ONNX_OPERATOR_SETS})
file(READ ${P2O_ONNX_OPERATOR_SETS} declarations)
string(REGEX MATCHALL "class ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME\\([^)]+\\)" rows "${declarations}")
list(TRANSFORM rows REPLACE ".*\\(Onnx, ([0-9]+), (.+)\\)" "{\"\\2\", \\1, onnx::GetOpSchema<onnx::\\2_Onnx_ver\\1>},")
list(JOIN rows "\n" rows)
file(CONFIGURE OUTPUT onnx_schemas.inc CONTENT "@rows@\n" @ONLY)
set_property(SOURCE schema_registry.cc PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
