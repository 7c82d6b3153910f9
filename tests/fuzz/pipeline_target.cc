#include "tests/fuzz/pipeline_target.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <array>
#include <cmath>
#include <stdexcept>

#include "engine/paddle/model_files.h"
#include "engine/paddle/read_program.h"
#include "engine/pipeline/pipeline.h"
#include "tests/fuzz/verdict.h"

namespace p2o::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::TextFormat;

// A server's limits, scaled down so that an honest input is quick.
constexpr int64_t kMostWeightBytes = 1 << 20;
constexpr int64_t kMostOutputBytes = 16 << 20;
constexpr int64_t kMostOperators = 20'000;

constexpr std::array<std::array<double, 3>, 6> kWeightValues = {
    {{1, 2.5, 0.25}, {0, 0, 0}, {-1, -7, 3}, {1e30, 1e-30, -1e30}, {NAN, HUGE_VAL, 1}, {127, 65536, 3e9}}};

struct Input {
  bool inspects = false;
  size_t weight_values = 0;
  v1::ConvertOptions options;
  std::string_view graph;
};

Input Parse(std::string_view bytes) {
  struct Silence final : google::protobuf::io::ErrorCollector {
    void RecordError(int /*line*/, int /*column*/, absl::string_view /*message*/) override {}
  } silence;
  constexpr size_t kDigit = std::string_view("#convert ").size();
  const size_t end = bytes.find('\n');
  if (!bytes.starts_with('#') || end == std::string_view::npos || end <= kDigit) return {.graph = bytes};
  Input input{.inspects = bytes.starts_with("#inspect"),
              .weight_values = static_cast<size_t>(bytes[kDigit] - '0') % kWeightValues.size(),
              .graph = bytes.substr(end + 1)};
  TextFormat::Parser parser;
  parser.RecordErrorsTo(&silence);
  // A server would refuse options that are not UTF-8 before the engine saw them.
  if (!parser.ParseFromString(bytes.substr(kDigit + 1, end - kDigit - 1), &input.options) ||
      !v1::ConvertOptions().ParseFromString(input.options.SerializeAsString())) {
    input.options.Clear();
  }
  return input;
}

void AppendVarint(uint64_t number, std::string& out) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

// The format is described in weight_record.h.
std::string RecordHeader(DType dtype, const std::vector<int64_t>& shape) {
  std::string desc = "\x08";
  AppendVarint(paddle::CodeOf(dtype), desc);
  for (const int64_t dim : shape) AppendVarint(dim, desc += '\x10');
  std::string header(20, '\0');
  header[16] = static_cast<char>(desc.size());
  return header + desc;
}

// Adds nothing if the weights would be large, or the graph is unreadable, which the engine must then say.
void AddWeights(const Input& input, FileMap& files) try {
  const paddle::Program program = paddle::ReadProgram(files, paddle::FindGraphFile(files, ""), {});
  std::vector<SharedBytes> parts;
  int64_t room = kMostWeightBytes;
  for (const paddle::VariableId id : program.weights) {
    const paddle::Variable& weight = program.variables[id];
    const std::vector<int64_t> shape = weight.shape.value_or(std::vector<int64_t>());
    const int64_t size = ByteSize(weight.dtype, shape);
    room -= size;
    if (room < 0) return;
    const DType part_type = IsComplex(weight.dtype) ? DType::kFloat32 : weight.dtype;
    parts.push_back(MemoryBytes(RecordHeader(weight.dtype, shape)));
    parts.push_back(
        RepeatedBytes(Tensor::FromReals(part_type, {3}, kWeightValues.at(input.weight_values)).Load(), size));
  }
  if (!parts.empty()) files.Add("graph.pdiparams", JoinedBytes(std::move(parts)));
} catch (const Error&) {  // NOLINT(bugprone-empty-catch)
}

class CountingSink final : public ByteSink {
 public:
  void Write(std::span<const std::byte> bytes) override { written += std::ssize(bytes); }
  int64_t written = 0;
};

// Protobuf rejects a string that is not UTF-8, which would cost the caller the whole reply.
template <typename Reply>
void RequireSendable(const Reply& reply) {
  if (!Reply().ParseFromString(reply.SerializeAsString()))
    throw std::logic_error(Format("a caller cannot parse this {}", reply.GetTypeName()));
}

void Run(const Input& input, const FileMap& files) {
  const JobControl control{.limits = {.operators = kMostOperators}, .verify_graphs = true};
  if (input.inspects) {
    RequireSendable(Inspect({&files}, {.conversion = input.options, .list_tensors = true}, control));
    return;
  }
  CountingSink sink;
  int64_t announced = 0;
  const auto open = [&](const v1::Artifact& artifact) -> ByteSink& {
    if (artifact.size() > kMostOutputBytes) throw LimitExceeded("the result is too large");
    announced += artifact.size();
    return sink;
  };
  RequireSendable(Convert({&files}, input.options, open, control));
  if (sink.written != announced) throw std::logic_error("an artifact is not as long as was announced");
}

// The names that options may refer to: of tensors and of operators.
std::vector<std::string> NamesIn(std::string_view graph) {
  std::vector<std::string> names = {"", "x", "8.6", "11.0", "Conv", "height", "a\nb"};
  FileMap files;
  files.Add("graph", MemoryBytes(std::string(graph)));
  try {
    const paddle::Program program = paddle::ReadProgram(files, paddle::FindGraphFile(files, ""), {});
    for (const paddle::Variable& variable : program.variables) names.push_back(Printable(variable.name));
    for (const auto& operation : program.main.operations) names.push_back(Printable(operation.source_type));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the fixed names will do.
  }
  return names;
}

// One field in the text format. Reflection makes it reach each new option without a change here.
std::string RandomField(const FieldDescriptor& field, const std::vector<std::string>& names, Random& random) {
  std::string value;
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_BOOL:
      value = "true";
      break;
    case FieldDescriptor::CPPTYPE_ENUM:
      value = std::to_string(random.Below(field.enum_type()->value_count() + 1));
      break;
    case FieldDescriptor::CPPTYPE_STRING:
      value = Quoted(random.Pick(names));
      break;
    case FieldDescriptor::CPPTYPE_MESSAGE:
      for (int i = 0; i < field.message_type()->field_count(); ++i) {
        const FieldDescriptor& inner = *field.message_type()->field(i);
        const size_t count = inner.is_repeated() ? random.Below(6) : random.OneIn(4) ? 0 : 1;
        for (size_t k = 0; k < count; ++k) value += RandomField(inner, names, random);
        if (count > 0 && inner.real_containing_oneof()) break;
      }
      value = Format("{{{}}}", value);
      break;
    default:
      value = std::to_string(AwkwardInt(random));
  }
  return Format("{}: {} ", field.name(), value);
}

void MutateOptions(Input& input, Random& random) {
  const auto& type = *v1::ConvertOptions::descriptor();
  const std::vector<std::string> names = NamesIn(input.graph);
  do {
    const FieldDescriptor& field = *type.field(static_cast<int>(random.Below(type.field_count())));
    if (random.OneIn(4)) {
      v1::ConvertOptions::GetReflection()->ClearField(&input.options, &field);
    } else {
      input.options.MergeFrom(Parse(Format("#convert 0 {}\n", RandomField(field, names, random))).options);
    }
  } while (random.OneIn(2));
}

}  // namespace

std::string RunPipeline(std::string_view bytes) {
  const Input input = Parse(bytes);
  FileMap files;
  files.Add("graph", MemoryBytes(std::string(input.graph)));
  AddWeights(input, files);
  return Verdict([&] {
    try {
      Run(input, files);
    } catch (const Error& error) {
      for (const Problem& problem : error.problems()) RequireSendable(ToMessage(problem));
      throw;
    }
  });
}

std::string MutatePipelineInput(std::string_view bytes, std::string_view donor, Random& random) {
  Input input = Parse(bytes);
  if (random.OneIn(8)) input.inspects = random.OneIn(2);
  if (random.OneIn(8)) input.weight_values = random.Below(kWeightValues.size());
  if (random.OneIn(4)) input.options.set_opset(7 + static_cast<int>(random.Below(17)));
  const bool changes_options = random.OneIn(3);
  if (changes_options) MutateOptions(input, random);
  const std::string graph = changes_options && random.OneIn(2)
                                ? std::string(input.graph)
                                : MutateGraph(input.graph, Parse(donor).graph, random);
  TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string options;
  if (!printer.PrintToString(input.options, &options)) options.clear();
  return Format("#{} {} {}\n{}", input.inspects ? "inspect" : "convert", input.weight_values, options, graph);
}

}  // namespace p2o::fuzz
