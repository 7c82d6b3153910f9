#include "engine/base/valid_utf8.h"

#include <utf8_validity.h>

#include "engine/base/error.h"

namespace p2o {

bool IsUtf8(std::string_view text) { return utf8_range::IsStructurallyValid(text); }

std::string AsUtf8(std::string_view text) {
  if (IsUtf8(text)) return std::string(text);
  std::string escaped;
  for (const unsigned char byte : text)
    escaped += byte < 0x80 ? std::string(1, static_cast<char>(byte)) : Format("%{:02X}", byte);
  return escaped;
}

}  // namespace p2o
