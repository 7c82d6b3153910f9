#pragma once

#include "engine/base/byte_source.h"

namespace p2o {

// A source that reads others. Reading and destroying it recurse through them, so their depth is bounded.
class DerivedSource : public ByteSource {
 public:
  // `deepest` is the greatest DepthOf its sources. Throws if that is too deep.
  explicit DerivedSource(int deepest);

  int depth() const { return depth_; }

 private:
  int depth_;
};

// How many functions lie between a source and a file. Taking a range is none, so that it does not matter
// whether the file lies in an archive.
int DepthOf(const ByteSource& source);

}  // namespace p2o
