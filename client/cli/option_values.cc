#include "cli/option_values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <utf8_validity.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "engine/base/error.h"

namespace p2o::cli {
namespace {

// The options must fit in one message to a server, beside the list of files.
constexpr int64_t kMostMetadataBytes = 3 << 20;

std::invalid_argument Mistake(std::string_view typed, std::string_view fault) {
  return std::invalid_argument(Format("{} {}", Quoted(typed), fault));
}

std::string_view Within(std::string_view text, char first, char last) {
  text = absl::StripAsciiWhitespace(text);
  const bool is_enclosed = text.size() >= 2 && text.front() == first && text.back() == last;
  return is_enclosed ? text.substr(1, text.size() - 2) : text;
}

// A quote protects only where a name starts, so "it's" needs none.
std::vector<std::string_view> SplitOutsideQuotes(std::string_view text,
                                                 std::initializer_list<std::string_view> separators) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  bool is_at_name = true;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const auto* separator =
        std::ranges::find_if(separators, [&](auto each) { return rest.starts_with(each); });
    if (separator != separators.end()) {
      parts.push_back(text.substr(start, at - start));
      start = at += separator->size();
      is_at_name = true;
    } else {
      at += std::max<size_t>(is_at_name ? QuotedLength(rest) : 0, 1);
      is_at_name = rest.front() == '=' || (is_at_name && absl::ascii_isspace(rest.front()));
    }
  }
  parts.push_back(text.substr(start));
  return parts;
}

// With their quotes.
std::vector<std::string_view> ListItems(std::string_view typed) {
  std::vector<std::string_view> items = SplitOutsideQuotes(Within(typed, '[', ']'), {",", "\n", "，"});
  for (std::string_view& item : items) item = absl::StripAsciiWhitespace(item);
  std::erase(items, "");
  if (items.empty()) throw Mistake(typed, "holds no name");
  return items;
}

// What stands around each "=". A list of Python's has the whole pair in single quotes.
std::vector<std::string_view> Sides(std::string_view item) {
  const std::vector<std::string_view> sides = SplitOutsideQuotes(item, {"="});
  return sides.size() > 1 ? sides : SplitOutsideQuotes(Within(item, '\'', '\''), {"="});
}

// "ONNX Runtime" gives "ONNXRUNTIME".
std::string Keyword(std::string_view typed) {
  return absl::AsciiStrToUpper(
      absl::StrReplaceAll(absl::StripAsciiWhitespace(typed), {{" ", ""}, {"-", ""}, {"_", ""}}));
}

}  // namespace

// It reads no further than is needed to see that a file is too long.
std::string ReadText(const std::string& path) {
  std::string text(kMostMetadataBytes * 2, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), std::ssize(text));
  if (!file.eof() && !file) throw Mistake(path, "cannot be read: " + std::generic_category().message(errno));
  if (!file.eof()) throw Mistake(path, Format("is larger than the {} MiB allowed", kMostMetadataBytes >> 20));
  text.resize(file.gcount());
  if (text.empty()) throw Mistake(path, "is empty");
  if (!utf8_range::IsStructurallyValid(text) || text.contains('\0'))
    throw Mistake(path, "is not UTF-8 text; save it as UTF-8");
  return absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"), {{"\r\n", "\n"}, {"\r", "\n"}});
}

// A shell leaves the tilde of `--output=~/x` as it is.
std::string ToPath(std::string path) {
  if (path.empty()) throw std::invalid_argument("the path is empty");
  if (path == "-")
    throw std::invalid_argument("give a path; standard input and output cannot stand for a file");
  const char* home = std::getenv("HOME");
  if (path.starts_with("~/") && home != nullptr) path.replace(0, 1, home);
  return path;
}

// Takes the address as it is often pasted, too. Left alone, gRPC would take a missing port for 443.
std::string ToAddress(std::string_view typed) {
  std::string_view address = absl::StripAsciiWhitespace(typed);
  if (address.empty()) return "";
  for (const std::string_view scheme : {"http://", "https://", "grpc://", "grpcs://", "tcp://", "dns:///"}) {
    if (absl::StartsWithIgnoreCase(address, scheme)) address.remove_prefix(scheme.size());
  }
  address = absl::StripSuffix(address, "/");
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string_view::npos || colon == 0 || address.contains('/') ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port == 0 || port > UINT16_MAX) {
    throw Mistake(typed, "is not HOST:PORT, such as localhost:50051");
  }
  return std::string(address);
}

bool AsksForTls(std::string_view typed) {
  const std::string_view address = absl::StripAsciiWhitespace(typed);
  return absl::StartsWithIgnoreCase(address, "https://") || absl::StartsWithIgnoreCase(address, "grpcs://");
}

int ToInteger(std::string_view typed) {
  int number = 0;
  if (!absl::SimpleAtoi(typed, &number)) throw Mistake(typed, "is not a whole number");
  return number;
}

double ToSeconds(std::string_view typed) {
  double seconds = 0;
  if (absl::SimpleAtod(typed, &seconds) && seconds > 0 && seconds <= 1e9) return seconds;
  throw Mistake(typed, "is not a positive number of seconds");
}

double ToTolerance(std::string_view typed) {
  double tolerance = 0;
  if (absl::SimpleAtod(typed, &tolerance) && tolerance >= 0 && tolerance <= 1e9) return tolerance;
  throw Mistake(typed, "is not a number from 0 up, such as 1e-3");
}

size_t QuotedLength(std::string_view text) {
  if (text.find_first_of("'\"") != 0) return 0;
  size_t end = text.find(text.front(), 1);
  while (end != std::string_view::npos && text.substr(end).starts_with("\"\"")) end = text.find('"', end + 2);
  return end + 1;
}

std::string ToName(std::string_view typed) {
  const bool has_double_quotes = absl::StripAsciiWhitespace(typed).starts_with('"');
  const std::string name = has_double_quotes ? absl::StrReplaceAll(Within(typed, '"', '"'), {{"\"\"", "\""}})
                                             : std::string(Within(typed, '\'', '\''));
  if (name.empty()) throw std::invalid_argument("a name is empty");
  if (!utf8_range::IsStructurallyValid(name)) throw Mistake(name, "is not UTF-8");
  return name;
}

std::vector<std::string> ToNames(std::string_view typed) {
  std::vector<std::string> names;
  for (const std::string_view item : ListItems(typed)) names.push_back(ToName(item));
  return names;
}

v1::NmsMode ToNmsMode(std::string_view typed) {
  v1::NmsMode mode{};
  if (v1::NmsMode_Parse("NMS_MODE_" + Keyword(typed), &mode) && mode != v1::NMS_MODE_UNSPECIFIED) return mode;
  throw Mistake(typed, "is not paddle, padded or none");
}

v1::Backend ToBackend(std::string_view typed) {
  const std::string name = Keyword(typed);
  if (name == "ORT") return v1::BACKEND_ONNXRUNTIME;
  if (name == "TRT") return v1::BACKEND_TENSORRT;
  if (name == "OTHER") return v1::BACKEND_OTHERS;
  v1::Backend backend{};
  if (v1::Backend_Parse("BACKEND_" + name, &backend) && backend != v1::BACKEND_UNSPECIFIED) return backend;
  throw Mistake(typed, "is not onnxruntime, openvino, opencv, tensorrt, rknn or others");
}

v1::BertNames ToBertNames(std::string_view typed) {
  const std::string name = Keyword(typed);
  if (name == "TRANSFORMERS" || name == "HUGGINGFACE" || name == "HF") return v1::BERT_NAMES_TRANSFORMERS;
  if (name == "PADDLENLP") return v1::BERT_NAMES_PADDLENLP;
  if (name == "BAREENCODER") return v1::BERT_NAMES_BARE_ENCODER;
  throw Mistake(typed, "is not transformers, paddlenlp or bare-encoder");
}

v1::CheckpointFormat ToCheckpointFormat(std::string_view path) {
  const std::string extension = absl::AsciiStrToLower(std::filesystem::path(path).extension().native());
  if (extension == ".safetensors") return v1::CHECKPOINT_FORMAT_SAFETENSORS;
  if (extension == ".pt" || extension == ".pth" || extension == ".bin") return v1::CHECKPOINT_FORMAT_PYTORCH;
  if (extension == ".pdparams" || extension == ".pdopt") return v1::CHECKPOINT_FORMAT_PDPARAMS;
  if (extension.empty() || extension == ".model") return v1::CHECKPOINT_FORMAT_PADDLE_FOLDER;
  throw Mistake(path,
                "names no format; end it with .safetensors, .pt, .pth, .bin or .pdparams, or with a slash "
                "for a Paddle folder");
}

void AddCustomOps(std::string_view typed, v1::ConvertOptions& options) {
  for (const std::string_view item : ListItems(typed)) {
    std::vector<std::string_view> parts = Sides(item);
    const bool names_node = parts.size() == 2;
    const bool has_more = parts.size() > 2;
    if (names_node) {
      const std::vector<std::string_view> node = absl::StrSplit(parts.back(), "::");
      parts.pop_back();
      parts.append_range(node);
    }
    for (std::string_view& part : parts) part = absl::StripAsciiWhitespace(part);
    if (has_more || (names_node && parts.size() != 3) || std::ranges::contains(parts, ""))
      throw Mistake(item, "is neither PADDLE_OP nor PADDLE_OP=DOMAIN::NAME");
    parts.resize(3);
    v1::CustomOp& custom = *options.add_custom_ops();
    custom.set_operator_(ToName(parts[0]));
    custom.set_domain(parts[1]);
    custom.set_name(parts[2]);
  }
}

void AddRenames(std::string_view typed, google::protobuf::RepeatedPtrField<v1::Rename>& renames) {
  for (const std::string_view item : ListItems(typed)) {
    const std::vector<std::string_view> names = Sides(item);
    if (names.size() != 2 || std::ranges::contains(names, "")) throw Mistake(item, "is not OLD=NEW");
    v1::Rename& rename = *renames.Add();
    rename.set_old_name(ToName(names[0]));
    rename.set_new_name(ToName(names[1]));
  }
}

std::string AddMetadata(std::string_view typed, v1::ConvertOptions& options) {
  const size_t equals = typed.find('=');
  if (equals == std::string_view::npos || equals == 0)
    throw Mistake(typed, "is neither KEY=VALUE nor KEY=@FILE");
  const std::string key = ToName(typed.substr(0, equals));
  std::string value(typed.substr(equals + 1));
  if (typed[equals - 1] == ' ') absl::StripLeadingAsciiWhitespace(&value);  // As in "key = value".

  std::string path;
  if (value.starts_with("@@")) {
    value.erase(0, 1);
  } else if (value.starts_with('@')) {
    path = ToPath(value.substr(1));
    value = ReadText(path);
  }
  if (!utf8_range::IsStructurallyValid(value)) throw Mistake(value, "is not UTF-8");
  if (options.mutable_metadata()->try_emplace(key, value).first->second != value)
    throw Mistake(key, "is given two values");

  int64_t bytes = 0;
  for (const auto& entry : options.metadata()) bytes += std::ssize(entry.first) + std::ssize(entry.second);
  if (bytes > kMostMetadataBytes)
    throw Mistake(key, Format("makes the metadata larger than the {} MiB allowed", kMostMetadataBytes >> 20));
  return path;
}

}  // namespace p2o::cli
