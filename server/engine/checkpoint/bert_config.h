#pragma once

// Google's bert_config.json, and the config.json that says the same to another library.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace p2o::checkpoint {

// The numbers are those of p2o.v1.BertNames.
enum class BertNames : uint8_t { kTransformers = 1, kPaddleNlp = 2, kBareEncoder = 3 };

class BertConfig {
 public:
  // Throws, with all that is wrong with it.
  explicit BertConfig(std::string_view json);

  // Such as "hidden_size".
  int64_t Size(std::string_view key) const { return sizes_.find(key)->second; }
  bool uses_gelu() const;

  std::string ConfigFor(BertNames names, bool has_heads) const;

 private:
  std::map<std::string, int64_t, std::less<>> sizes_;
  std::map<std::string, std::string> members_;  // Each value as JSON.
};

}  // namespace p2o::checkpoint
