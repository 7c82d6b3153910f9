#include "engine/checkpoint/parameter_names.h"

#include <algorithm>
#include <array>

namespace p2o::checkpoint {

std::string_view WithoutNumber(std::string_view name) {
  const size_t mark = name.find_last_not_of("0123456789");
  const bool has_number = mark != std::string_view::npos && mark + 1 < name.size() && name[mark] == '_';
  return has_number ? name.substr(0, mark) : name;
}

std::string_view WithoutCopyMarks(std::string_view name) { return name.substr(0, name.find("_deepcopy_")); }

bool IsLayerParameter(std::string_view name) {
  name = WithoutCopyMarks(name);
  const std::string_view stem = WithoutNumber(name);
  return stem != name && (stem.ends_with(".w") || stem.ends_with(".b"));
}

bool IsCodeTensor(std::string_view name) {
  return std::ranges::any_of(std::array{"eager_tmp_", "generated_tensor_", "_generated_var_"},
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace p2o::checkpoint
