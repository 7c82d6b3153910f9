#pragma once

// simdjson's header is slow to compile: keep this one out of other headers.

#include <simdjson.h>

#include "engine/paddle/program.h"

namespace p2o::paddle {

// A number of any width, a boolean, a string, or a list of those.
AttributeValue PlainAttribute(simdjson::dom::element value);

}  // namespace p2o::paddle
