#pragma once

#include <string_view>

#include "p2o/v1/conversion.pb.h"

namespace p2o::cli {

// Reads one --input-shape, in our spelling or in another tool's. Throws std::invalid_argument.
//
//   x=1,3,height,-1    x=[1,3,?,?],y=[1,2]    1,3,224,224
//   x:1x3x224x224      x[1,3,224,224]         {'x': [1, 3, None, None]}
void AddInputShapes(std::string_view typed, v1::ConvertOptions& options);

}  // namespace p2o::cli
