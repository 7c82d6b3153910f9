#pragma once

// A complex tensor is held as a real one with a last axis of 2.

#include "engine/graph/builder.h"

namespace p2o {

struct ComplexParts {
  Value* real;
  Value* imag;
};

ComplexParts SplitComplex(Builder& b, Value* z);
// The parts have one shape.
Value* JoinComplex(Builder& b, const ComplexParts& parts);

Value* Conjugate(Builder& b, Value* z);

// The type of each part of a complex type. A real type stays as it is.
DType PartType(DType dtype);
// The type of the tensor that holds a variable of this type.
Type InRealForm(Type type);

}  // namespace p2o
