#include "tests/oracle/judge.h"

#include <ranges>

#include "engine/base/error.h"

namespace p2o::oracle {
namespace {

// Of all that decides the verdict, but for the runtime and our own source, after which the file is named.
std::string Fingerprint(const std::string& model, bool optimize, const Recording& recording,
                        const Allowance& allowance) {
  std::string all = model + Format("{}{}{}", optimize, allowance.random,
                                   allowance.precision ? allowance.precision->name : "");
  for (const Run& run : recording.runs) {
    for (const auto* tensors : {&run.inputs, &run.outputs}) {
      for (const Tensor& tensor : *tensors)
        all += Format("{}{}{}", tensor.name, tensor.type->name, ToString(tensor.shape)) + tensor.bytes;
    }
  }
  return std::to_string(std::hash<std::string>()(all));
}

}  // namespace

Judge::Judge(const Job& job)
    : runtime_(job.runtime, job.failures / "runtime.log"), passed_file_(job.passed, std::ios::app) {
  std::ifstream file(job.passed);
  for (std::string line; std::getline(file, line);) passed_.insert(line);
}

void Judge::Check(const std::string& model, const std::vector<std::string>& outputs, bool optimize,
                  const Recording& recording, const Allowance& allowance) {
  const std::string fingerprint = Fingerprint(model, optimize, recording, allowance);
  if (passed_.contains(fingerprint)) return;
  const auto results = runtime_.Run(recording.folder, model, optimize, outputs);
  std::string differences;
  for (const auto& [run_index, run] : std::views::enumerate(recording.runs)) {
    for (const auto& [index, expected] : std::views::enumerate(run.outputs)) {
      try {
        CompareOutput(results.at(run_index).at(index), expected, allowance);
      } catch (const Mismatch& mismatch) {
        differences += Format("{}run {}, output {}: {}", differences.empty() ? "" : "\n", run_index + 1,
                              index + 1, mismatch.what());
      }
    }
  }
  if (!differences.empty()) throw Mismatch(differences);
  passed_.insert(fingerprint);
  passed_file_ << fingerprint + "\n" << std::flush;  // In one piece, as other processes add to the file too.
}

}  // namespace p2o::oracle
