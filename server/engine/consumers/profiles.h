#pragma once

// One profile for each backend, in a file of its name.

#include <string>

#include "engine/consumers/profile.h"

namespace p2o {

// The options that a profile may depend on.
struct ConsumerOptions {
  std::string tensorrt_version;
  bool explicit_quantization = false;
  bool fuse_quantization = false;
  bool is_half = false;
};

Profile OnnxRuntimeProfile(const ConsumerOptions& options = {});
Profile OpenCvProfile(const ConsumerOptions& options = {});
Profile OpenVinoProfile(const ConsumerOptions& options = {});
Profile OthersProfile(const ConsumerOptions& options = {});
Profile RknnProfile(const ConsumerOptions& options = {});
Profile TensorRtProfile(const ConsumerOptions& options = {});

// Appends the spellings that every profile ends with, as they cost no consumer anything.
void AddPortableSpellings(Profile& profile);

}  // namespace p2o
