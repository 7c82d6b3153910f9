#pragma once

// ONNX Runtime's CPU provider, through its C API. The library is loaded by the first call here: the file that
// P2O_ONNXRUNTIME names, or else libonnxruntime.so.1 from the program's library path.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/tensor.h"

namespace p2o::verify {

// A node of this type, with an integer attribute of this name, copies a float32 tensor and lets the session's
// filter change the copy.
inline constexpr const char* kFilterDomain = "p2o.verify";
inline constexpr const char* kFilterOp = "Filter";
inline constexpr const char* kFilterIndex = "index";

// It is called on one thread, and must not throw.
using Filter = std::function<void(int64_t index, std::span<float> numbers)>;

class Session {
 public:
  // As users run it, with the runtime's optimiser.
  explicit Session(const std::filesystem::path& file);
  // Node by node, as written. `folder` holds the external data.
  Session(const std::string& model, const std::filesystem::path& folder, Filter filter);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // A result is unset if it is no tensor, or of a type that Paddle lacks.
  std::vector<std::optional<Tensor>> Run(const std::map<std::string, Tensor>& inputs,
                                         std::span<const std::string> outputs);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string RuntimeVersion();

}  // namespace p2o::verify
