#include "engine/checkpoint/json_text.h"

#include <simdjson.h>

namespace p2o::checkpoint {

std::string JsonString(std::string_view text) {
  simdjson::builder::string_builder builder(text.size() + 2);
  builder.escape_and_append_with_quotes(text);
  return std::string(builder.view().value());
}

}  // namespace p2o::checkpoint
