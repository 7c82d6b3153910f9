#include "verify/recording.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "verify/npz.h"

namespace p2o::verify {
namespace {

using Arrays = std::map<std::string, Array>;

constexpr std::string_view kSeparators = "/.:";

struct Place {
  int run = 0;
  const Port* input = nullptr;
  const Port* result = nullptr;
};

// Removes a leading whole number.
std::optional<int> TakeNumber(std::string_view& text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || number < 0) return std::nullopt;
  text = {end, text.end()};
  return number;
}

// "0" or "_0", and nothing else.
const Port* AtPosition(std::string_view text, const std::vector<Port>& ports, size_t first = 0) {
  if (text.starts_with('_') || (!text.empty() && kSeparators.contains(text.front()))) text.remove_prefix(1);
  const std::optional<int> number = TakeNumber(text);
  return number && text.empty() && *number - first < ports.size() ? &ports[*number - first] : nullptr;
}

class Keys {
 public:
  explicit Keys(const Ports& ports) : ports_(ports) {
    for (const Port& port : ports.inputs) inputs_[port.name] = &port;
    for (const Port& port : ports.outputs) results_[port.name] = &port;
    for (const Port& port : ports.intermediates) results_[port.name] = &port;
  }

  // A tensor's own name wins over any other reading of the key.
  Place Find(std::string_view key) const {
    Place place = WithinRun(key);
    if (place.input || place.result || !key.starts_with("run")) return place;
    key.remove_prefix(3);
    const std::optional<int> run = TakeNumber(key);
    if (!run || key.empty() || !kSeparators.contains(key.front())) return {};
    place = WithinRun(key.substr(1));
    place.run = *run;
    return place;
  }

 private:
  using PortsByName = std::unordered_map<std::string_view, const Port*>;

  Place WithinRun(std::string_view key) const {
    if (inputs_.contains(key) || results_.contains(key))
      return {.input = Named(inputs_, key), .result = Named(results_, key)};
    if (key.starts_with("arr_")) {  // What numpy.savez calls its positional arguments.
      return {.input = AtPosition(key.substr(3), ports_.inputs),
              .result = AtPosition(key.substr(3), ports_.outputs, ports_.inputs.size())};
    }
    if (const Port* input = InRole(key, {"input", "inputs", "in"}, inputs_, ports_.inputs))
      return {.input = input};
    const Port* output = InRole(key, {"output", "outputs", "out"}, results_, ports_.outputs);
    return {.result = output ? output : InRole(key, {"tensor", "tensors", "intermediate"}, results_, {})};
  }

  static const Port* InRole(std::string_view key, const std::array<std::string_view, 3>& words,
                            const PortsByName& by_name, const std::vector<Port>& by_position) {
    for (const std::string_view word : words) {
      if (!key.starts_with(word)) continue;
      const std::string_view rest = key.substr(word.size());
      if (rest.empty() && by_position.size() == 1) return &by_position.front();
      const Port* port =
          !rest.empty() && kSeparators.contains(rest.front()) ? Named(by_name, rest.substr(1)) : nullptr;
      if (!port) port = AtPosition(rest, by_position);
      if (port) return port;
    }
    return nullptr;
  }

  static const Port* Named(const PortsByName& ports, std::string_view name) {
    const auto found = ports.find(name);
    return found == ports.end() ? nullptr : found->second;
  }

  const Ports& ports_;
  PortsByName inputs_;
  PortsByName results_;
};

Tensor TensorOf(const std::string& key, const Array& array, DType wanted) {
  if (!array.tensor) {
    throw BadRecording(
        Format("the array {} has the type {}, not one of numbers", Quoted(key), Quoted(array.descr)),
        "Save each tensor as one NumPy array of real numbers. Pickled objects are never loaded.");
  }
  const Tensor& tensor = *array.tensor;
  if (wanted != DType::kBfloat16 || !array.descr.ends_with("u2")) return tensor;
  // NumPy has no bfloat16, so Paddle hands out the bits.
  return {wanted, tensor.shape(), Tensor::FromInts(DType::kInt16, tensor.shape(), tensor.Ints()).bytes()};
}

// NumPy makes float64 and int64 unless told otherwise, so an input is converted where that keeps its meaning.
Tensor AsInput(const std::string& key, const Array& array, const Port& port) {
  Tensor tensor = TensorOf(key, array, port.dtype);
  if (tensor.dtype() == port.dtype) return tensor;
  if (port.dtype != DType::kUndefined) {
    const std::vector<double> numbers = tensor.Reals();
    Tensor converted = Tensor::FromReals(port.dtype, tensor.shape(), numbers);
    const auto survives = [&](double before, double after) {
      return IsFloat(port.dtype) ? std::isfinite(before) == std::isfinite(after) : before == after;
    };
    if (std::ranges::equal(numbers, converted.Reals(), survives)) return converted;
  }
  throw BadRecording(Format("the {} numbers of {} do not fit the input {}, which is {}", Name(tensor.dtype()),
                            Quoted(key), Quoted(port.name), Name(port.dtype)),
                     "Record the inputs in the model's own types.");
}

bool DescribesSample(const std::string& key, const Arrays& arrays) {
  const std::string sample = key.substr(0, key.rfind('.'));
  return (key.ends_with(".stride") || key.ends_with(".shape")) && arrays.contains(sample) &&
         arrays.contains(sample + ".stride") && arrays.contains(sample + ".shape");
}

Expected AsExpected(const std::string& key, const Arrays& arrays, const Port& port) {
  Tensor values = TensorOf(key, arrays.at(key), port.dtype);
  if (!DescribesSample(key + ".stride", arrays)) return {values, values.shape()};
  const auto integers = [&](const std::string& part) { return TensorOf(part, arrays.at(part), {}).Ints(); };
  const std::vector<int64_t> stride = integers(key + ".stride");
  if (stride.size() != 1 || stride.front() < 1)
    throw BadRecording(Format("{} is not one positive number", Quoted(key + ".stride")), "Record it again.");
  return {std::move(values), integers(key + ".shape"), stride.front()};
}

template <typename Names>
std::string Listed(const Names& names, const auto& name_of) {
  constexpr int kMostListed = 8;
  std::string text;
  for (int count = 0; const auto& each : names) {
    if (++count > kMostListed) return text + ", ...";
    text += (count > 1 ? ", " : "") + Quoted(name_of(each));
  }
  return text.empty() ? "nothing" : text;
}

void RequireComplete(const Recording& recording, const Ports& ports, const Arrays& arrays) {
  const std::string keys = Listed(arrays, [](const auto& entry) { return entry.first; });
  for (const auto& [number, run] : recording.runs) {
    const std::string subject =
        recording.runs.size() > 1 ? Format("run {} of the recording", number) : "the recording";
    for (const Port& input : ports.inputs) {
      if (run.inputs.contains(input.name)) continue;
      throw BadRecording(Format("{} lacks the input {}; it holds {}", subject, Quoted(input.name), keys),
                         Format("Save it under the key {}.", Quoted("input/" + input.name)));
    }
    if (!run.expected.empty()) continue;
    throw BadRecording(
        Format("{} has nothing to compare with {}; it holds {}", subject,
               Listed(ports.outputs, [](const Port& port) { return port.name; }), keys),
        Format("Save each output under a key like {}.", Quoted("output/" + ports.outputs.front().name)));
  }
}

}  // namespace

Recording ReadRecording(const std::filesystem::path& path, const Ports& ports) {
  const Arrays arrays = ReadNpz(path);
  const Keys keys(ports);
  Recording recording;
  std::map<std::pair<int, const Port*>, std::string> taken;
  for (const auto& [key, array] : arrays) {
    if (DescribesSample(key, arrays)) continue;
    const Place place = keys.Find(key);
    const Port* port = place.input ? place.input : place.result;
    if (!port) {
      recording.unused_keys.push_back(key);
      continue;
    }
    if (const auto [other, is_new] = taken.try_emplace({place.run, port}, key); !is_new) {
      throw BadRecording(
          Format("both {} and {} stand for {}", Quoted(other->second), Quoted(key), Quoted(port->name)),
          "Save each tensor once.");
    }
    RecordedRun& run = recording.runs[place.run];
    if (place.input) {
      run.inputs.emplace(port->name, AsInput(key, array, *port));
    } else {
      run.expected.emplace(port->name, AsExpected(key, arrays, *port));
    }
  }
  if (recording.runs.empty()) recording.runs.try_emplace(0);
  RequireComplete(recording, ports, arrays);
  return recording;
}

}  // namespace p2o::verify
