#pragma once

// `p2o-client verify`: runs an ONNX file in ONNX Runtime, against recorded inputs and outputs.

#include <filesystem>
#include <optional>
#include <string>

#include "verification.pb.h"

namespace p2o::verify {

struct Request {
  std::filesystem::path model;  // A file, or a folder with inference.onnx.
  std::filesystem::path recording;
  bool half = false;                // Round to float16 after every node that has or would get that type.
  std::optional<double> tolerance;  // By default 0.001, or 0.05 where float16 is involved.
};

// A mismatch is a result. It throws Error if the two files cannot be compared.
Verification Verify(const Request& request);

// The result as people read it. It ends with a newline, and holds no control codes.
std::string ToText(const Verification& verification);

}  // namespace p2o::verify
