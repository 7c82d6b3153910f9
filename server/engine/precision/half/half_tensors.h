#pragma once

#include <cstdint>
#include <stop_token>
#include <unordered_map>
#include <utility>

#include "engine/graph/tensor.h"
#include "engine/precision/half/float16.h"

namespace p2o {

// A float32 tensor as float16. Finite elements stay finite. Nothing is read until the result's bytes are.
Tensor LazyHalf(const Tensor& tensor);

// How a float32 tensor's elements fit float16.
struct HalfFit {
  int64_t clamped = 0;
  int64_t flushed = 0;
  float largest = 0;  // Of the finite magnitudes.

  // Every element would lose digits, or vanish.
  bool IsTooSmall() const { return largest > 0 && largest < kSmallestNormalHalf; }
};

// Reads the tensor once, through a fixed buffer.
HalfFit SurveyForHalf(const Tensor& tensor, const std::stop_token& stop);

// Surveys each tensor once, however often it is asked about.
class HalfSurveys {
 public:
  explicit HalfSurveys(std::stop_token stop) : stop_(std::move(stop)) {}

  const HalfFit& Of(const Tensor& tensor);

 private:
  std::stop_token stop_;
  std::unordered_map<SharedBytes, HalfFit> fits_;
};

}  // namespace p2o
