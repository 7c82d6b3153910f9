#pragma once

#include <functional>
#include <vector>

#include "engine/base/byte_sink.h"
#include "engine/onnx/skeleton.h"

namespace p2o {

// An ONNX file as pieces whose sizes are all known before the first is written. Protobuf lets a message's
// fields come in any order, so the large initializers follow the rest of the graph, each with its bytes last:
//
//   the model's fields | graph tag, length | the graph's fields | (initializer header | its bytes) ...
class ModelWriter {
 public:
  // Throws if the file would be larger than protobuf can read.
  explicit ModelWriter(Skeleton skeleton);

  int64_t size() const { return size_; }
  // `on_progress` gets the bytes written so far, every few megabytes, and may throw to stop.
  void Write(ByteSink& sink, const std::function<void(int64_t)>& on_progress) const;

 private:
  std::vector<SharedBytes> pieces_;
  int64_t size_ = 0;
};

}  // namespace p2o
