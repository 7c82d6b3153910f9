#include "engine/paddle/json.h"

#include <cmath>
#include <string>
#include <vector>

#include "engine/paddle/tally.h"

namespace p2o::paddle {

AttributeValue PlainAttribute(simdjson::dom::element value) {
  if (value.is_bool()) return int64_t{static_cast<bool>(value)};
  if (value.is_int64()) return static_cast<int64_t>(value);
  if (value.is_number()) {
    // Some editors write 12 as 12.0.
    const double real(value);
    const bool is_whole =
        std::abs(real) < 0x1p53 && real == std::trunc(real) && (real != 0 || !std::signbit(real));
    return is_whole ? AttributeValue(static_cast<int64_t>(real)) : AttributeValue(real);
  }
  if (value.is_string()) {
    const std::string_view text(value);
    RequireWithin(Extent::kText, text.size());
    return std::string(text);
  }
  // An editor may respell a large double as an integer that no type holds.
  if (value.is_bigint()) return std::stod(std::string(value.get_bigint().value()));
  if (!value.is_array()) return {};
  std::vector<AttributeValue> items;
  for (const simdjson::dom::element item : simdjson::dom::array(value)) {
    items.push_back(item.is_array() ? AttributeValue() : PlainAttribute(item));
  }
  return ListOf(items);
}

}  // namespace p2o::paddle
