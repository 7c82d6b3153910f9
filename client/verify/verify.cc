#include "verify/verify.h"

#include <utf8_validity.h>

#include <algorithm>
#include <tuple>

#include "engine/base/error.h"
#include "verify/difference.h"
#include "verify/half_run.h"
#include "verify/recording.h"
#include "verify/session.h"

namespace p2o::verify {
namespace {

constexpr double kFloat32Tolerance = 1e-3;
constexpr double kHalfTolerance = 0.05;

using Results = std::vector<std::optional<Tensor>>;

std::filesystem::path ModelFile(const std::filesystem::path& typed) {
  std::error_code ignored;
  return std::filesystem::is_directory(typed, ignored) ? typed / "inference.onnx" : typed;
}

std::vector<std::string> NamesOf(std::span<const Port> ports) {
  std::vector<std::string> names(ports.size());
  std::ranges::transform(ports, names.begin(), &Port::name);
  return names;
}

class Verifier {
 public:
  explicit Verifier(const Request& request)
      : path_(ModelFile(request.model)),
        file_(path_),
        ports_(file_.ListPorts()),
        selects_rows_(file_.SelectsRows()),
        recording_(ReadRecording(request.recording, ports_)),
        tolerance_(request.tolerance.value_or(request.half || file_.HasHalves() ? kHalfTolerance
                                                                                : kFloat32Tolerance)) {
    const auto is_unrecorded = [&](const Port& port) {
      return std::ranges::none_of(recording_.runs,
                                  [&](const auto& run) { return run.second.expected.contains(port.name); });
    };
    for (const Port& output : ports_.outputs) {
      if (is_unrecorded(output)) result_.add_unrecorded_outputs(Printable(output.name));
    }
    std::erase_if(ports_.intermediates, is_unrecorded);
    for (const std::string& key : recording_.unused_keys) result_.add_unused_arrays(Printable(key));
    result_.set_tolerance(tolerance_);
    result_.set_runtime_version(RuntimeVersion());
  }

  // The outputs come from the file as it is, as exposing intermediates would change what the runtime fuses.
  Verification RunPlainly() && {
    {
      Session session(path_);
      for (const auto& [number, run] : recording_.runs)
        CompareOutputs(number, session.Run(run.inputs, NamesOf(ports_.outputs)));
    }
    if (!ports_.intermediates.empty()) {
      const std::vector<std::string> names = NamesOf(ports_.intermediates);
      file_.AddOutputs(names);
      Session session(file_.Serialize(), file_.folder(), {});
      for (const auto& [number, run] : recording_.runs)
        CompareIntermediates(number, session.Run(run.inputs, names));
    }
    return Finish();
  }

  Verification RunInHalf() && {
    std::ignore = Session(path_);  // The file itself must load, and what follows may then trust it.
    HalfRun half(InsertHalfProbes(file_));
    result_.set_rounding(half.probes().is_declared ? ROUNDING_AS_DECLARED : ROUNDING_AS_FP16_WOULD);
    file_.AddOutputs(NamesOf(ports_.intermediates));
    Session session(file_.Serialize(), file_.folder(),
                    [&](int64_t index, std::span<float> numbers) { half.Filter(index, numbers); });
    for (const auto& [number, run] : recording_.runs) RunInHalf(session, half, number, run.inputs);
    if (result_.has_overflow()) {
      Overflow& overflow = *result_.mutable_overflow();
      // These are to be given back as they are, so they are not escaped.
      for (const std::vector<std::string>& names : {half.probes().kept, half.NodesAtRisk()}) {
        for (const std::string& name : names)
          overflow.add_keep_fp32(utf8_range::IsStructurallyValid(name) ? name : Printable(name));
      }
      overflow.set_in_interface(half.OutputOverflows());
      result_.clear_first_drift();
    }
    return Finish();
  }

 private:
  void RunInHalf(Session& session, HalfRun& half, int number, std::map<std::string, Tensor> inputs) {
    for (auto& [name, tensor] : inputs) {
      if (tensor.dtype() == DType::kFloat16)
        tensor = Tensor::FromReals(DType::kFloat32, tensor.shape(), tensor.Reals());
    }
    std::vector<std::string> names = NamesOf(ports_.outputs);
    names.append_range(NamesOf(ports_.intermediates));
    const auto run = [&](HalfRun::Mode mode) {
      half.Start(mode);
      return session.Run(inputs, names);
    };
    try {
      const Results results = run(HalfRun::Mode::kRound);
      CompareOutputs(number, results);
      CompareIntermediates(number, std::span(results).subspan(ports_.outputs.size()));
    } catch (const Error&) {
      if (!half.FirstOverflow()) throw;
      // An infinity has become a length or an index.
      for (const Port& output : ports_.outputs)
        *result_.add_outputs() =
            Judge(output.name, "", number, {.detail = "the run fails after the overflow"});
    }

    if (const auto first = half.FirstOverflow()) {
      if (!result_.has_overflow()) {
        Overflow& overflow = *result_.mutable_overflow();
        overflow.set_node(Printable(first->probe->node));
        overflow.set_tensor(Printable(first->probe->tensor));
        overflow.set_run(number);
        overflow.set_magnitude(first->magnitude);
      }
      run(HalfRun::Mode::kSpareOverflows);
    } else if (!Matches() && !result_.has_first_drift()) {
      run(HalfRun::Mode::kExact);
      if (const auto drift = half.FirstDrift(tolerance_))
        *result_.mutable_first_drift() =
            Judge(drift->probe->tensor, drift->probe->node, number, drift->difference);
    }
  }

  void CompareOutputs(int number, const Results& results) {
    const RecordedRun& run = recording_.runs.at(number);
    for (size_t i = 0; i < ports_.outputs.size(); ++i) {
      const std::string& name = ports_.outputs[i].name;
      if (!run.expected.contains(name)) continue;
      const Expected& expected = run.expected.at(name);
      Difference difference =
          results[i] ? Compare(*results[i], expected) : Difference{.detail = "it is no tensor of numbers"};
      if (difference.error > tolerance_ && selects_rows_ && results[i] &&
          IsDetectionTable(*results[i], expected))
        difference = CompareRows(*results[i], expected.values, tolerance_);
      *result_.add_outputs() = Judge(name, "", number, difference);
    }
  }

  void CompareIntermediates(int number, std::span<const std::optional<Tensor>> results) {
    const RecordedRun& run = recording_.runs.at(number);
    for (size_t i = 0; i < results.size(); ++i) {
      const Port& port = ports_.intermediates[i];
      if (!results[i] || !run.expected.contains(port.name)) continue;
      result_.set_intermediate_count(result_.intermediate_count() + 1);
      if (result_.has_first_difference()) continue;
      const Comparison comparison =
          Judge(port.name, port.node, number, Compare(*results[i], run.expected.at(port.name)));
      if (!comparison.match()) *result_.mutable_first_difference() = comparison;
    }
  }

  Comparison Judge(const std::string& name, const std::string& node, int run,
                   const Difference& difference) const {
    Comparison comparison;
    comparison.set_name(Printable(name));
    comparison.set_node(Printable(node));
    comparison.set_run(run);
    comparison.set_match(difference.error <= tolerance_);
    comparison.set_error(difference.error);
    comparison.set_largest_difference(difference.largest);
    comparison.set_detail(difference.detail);
    return comparison;
  }

  bool Matches() const {
    return !result_.has_first_difference() && std::ranges::all_of(result_.outputs(), &Comparison::match);
  }

  Verification Finish() {
    result_.set_match(Matches());
    return std::move(result_);
  }

  std::filesystem::path path_;
  OnnxFile file_;
  Ports ports_;
  bool selects_rows_;
  Recording recording_;
  double tolerance_;
  Verification result_;
};

}  // namespace

Verification Verify(const Request& request) {
  return request.half ? Verifier(request).RunInHalf() : Verifier(request).RunPlainly();
}

}  // namespace p2o::verify
