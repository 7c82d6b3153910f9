#include <utf8_validity.h>

#include <algorithm>
#include <utility>

#include "engine/base/file_names.h"
#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"
#include "engine/base/only_errors.h"
#include "engine/checkpoint/bert.h"
#include "engine/checkpoint/edits.h"
#include "engine/checkpoint/paddle_folder.h"
#include "engine/checkpoint/pdparams.h"
#include "engine/checkpoint/pytorch.h"
#include "engine/checkpoint/read.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/pipeline/pipeline.h"
#include "engine/precision/half/half_tensors.h"
#include "engine/report/artifacts.h"
#include "engine/report/stages.h"
#include "engine/sources/checkpoint_contents.h"

namespace p2o {
namespace {

using checkpoint::Entry;

class CheckpointConversion {
 public:
  CheckpointConversion(const v1::CheckpointOptions& options, const JobControl& control)
      : options_(*report_.mutable_options() = options),
        control_(control),
        stages_(control, *report_.mutable_stage_times()) {
    if (options.format() == v1::CHECKPOINT_FORMAT_UNSPECIFIED)
      options_.set_format(v1::CHECKPOINT_FORMAT_SAFETENSORS);
    if (!options.bert_config().empty() && options.bert_names() == v1::BERT_NAMES_UNSPECIFIED)
      options_.set_bert_names(v1::BERT_NAMES_TRANSFORMERS);
  }

  v1::CheckpointReport Run(const CheckpointSource& source, const OpenArtifact& open) && {
    checkpoint::Location location;
    stages_.Run(v1::STAGE_READ, [&] {
      location = checkpoint::Locate(*source.files, source.path);
      checkpoint_ = checkpoint::Read(*source.files, location, control_.limits, control_.stop);
      Edit();
    });
    stages_.Run(v1::STAGE_CHECK, [&] { checkpoint::VerifyChecksums(checkpoint_, control_.stop); });
    stages_.Run(v1::STAGE_WRITE, [&] {
      if (options_.fp16()) Narrow();
      AddFiles();
      artifacts_.Write(open, options_.sha256(), stages_, *report_.mutable_artifacts());
    });
    report_.set_converter_version(Version());
    *report_.mutable_contents() = ToMessage(location, checkpoint_);
    for (const Problem& warning : checkpoint_.warnings) *report_.add_warnings() = ToMessage(warning);
    return std::move(report_);
  }

 private:
  void Edit() {
    const bool had_tensors = !checkpoint_.entries.empty();
    if (!options_.keep_optimizer()) {
      DropOptimizerState(checkpoint_);
    } else if (std::ranges::none_of(checkpoint_.entries, &Entry::is_optimizer_state)) {
      checkpoint_.warnings.push_back({.reason = Reason::kOptionUnused,
                                      .message = "the checkpoint has no optimizer state to keep",
                                      .remedy = "If a .pdopt file holds it, convert that file too."});
    }
    if (checkpoint_.entries.empty()) {
      throw Error(Reason::kNothingToWrite,
                  had_tensors ? "the checkpoint holds only optimizer state"
                              : "the checkpoint holds no numeric tensor",
                  had_tensors ? Format("To keep that, add {}. The weights are in the .pdparams file.",
                                       Mention(Option::kKeepOptimizer))
                              : "Give the file that holds the model's state dict.");
    }
    if (!options_.bert_config().empty()) MapBert();
    KeepOnly(std::vector(options_.only().begin(), options_.only().end()), checkpoint_);
    if (!options_.bert_config().empty()) AddBertConfig();
    StripPrefix(options_.strip_prefix(), checkpoint_);
    std::vector<std::pair<std::string, std::string>> renames;
    for (const v1::Rename& rename : options_.renames())
      renames.emplace_back(rename.old_name(), rename.new_name());
    RenameAll(renames, checkpoint_);
    RequireDistinctNames(checkpoint_.entries);
    if (options_.format() == v1::CHECKPOINT_FORMAT_PADDLE_FOLDER) RequireFolderCanHold(checkpoint_.entries);
  }

  checkpoint::BertNames bert_names() const {
    return static_cast<checkpoint::BertNames>(options_.bert_names());
  }

  void MapBert() {
    const checkpoint::BertConfig config(options_.bert_config());
    checkpoint::MapBert(config, bert_names(), control_.stop, checkpoint_);
    if (bert_names() != checkpoint::BertNames::kPaddleNlp || !config.uses_gelu()) return;
    checkpoint_.warnings.push_back(
        {.reason = Reason::kGeluDiffers,
         .message = "Google trained with the tanh form of GELU, and PaddleNLP's BERT computes the exact one",
         .remedy =
             "Its results will differ slightly. For Google's own, make it call gelu with approximate=True."});
  }

  void AddBertConfig() {
    const auto is_of_encoder = [](const checkpoint::Dropped& dropped) {
      return dropped.reason == checkpoint::DropReason::kNotSelected && dropped.name.starts_with("bert.") &&
             !dropped.name.starts_with("bert.pooler.");
    };
    // A part of the encoder is no model for a config to describe.
    if (bert_names() == checkpoint::BertNames::kBareEncoder ||
        std::ranges::any_of(checkpoint_.dropped, is_of_encoder))
      return;
    const bool has_heads = std::ranges::any_of(
        checkpoint_.entries, [](const Entry& entry) { return entry.name.starts_with("cls."); });
    artifacts_.Add(v1::ARTIFACT_KIND_CONFIG, "config.json",
                   checkpoint::BertConfig(options_.bert_config()).ConfigFor(bert_names(), has_heads));
  }

  void Narrow() {
    v1::Fp16Summary& summary = *report_.mutable_fp16();
    std::vector<std::string> kept;
    for (Entry& entry : checkpoint_.entries) {
      // Adam's second moments would vanish in float16.
      if (entry.type->name != Name(DType::kFloat32) || entry.is_optimizer_state) continue;
      const Tensor tensor(DType::kFloat32, entry.shape, entry.bytes);
      const HalfFit fit = SurveyForHalf(tensor, control_.stop);
      if (fit.clamped > 0 || fit.IsTooSmall()) {
        kept.push_back(entry.name);
        continue;
      }
      summary.set_flushed_elements(summary.flushed_elements() + fit.flushed);
      entry.type = TypeWith(&checkpoint::ElementType::name, Name(DType::kFloat16));
      entry.bytes = LazyHalf(tensor).bytes();
    }
    summary.set_float32_nodes(std::ssize(kept));
    if (kept.empty()) return;
    checkpoint_.warnings.push_back(
        {.reason = Reason::kKeptInFloat32,
         .message = "these tensors are too large or too small for float16, and stay float32: " + Listed(kept),
         .remedy = "Keep their layers in float32 where you load them."});
  }

  void AddFiles() {
    const v1::ArtifactKind whole = v1::ARTIFACT_KIND_CHECKPOINT;
    if (options_.format() == v1::CHECKPOINT_FORMAT_SAFETENSORS) {
      artifacts_.Add(whole, "model.safetensors", WriteSafetensors(checkpoint_));
    } else if (options_.format() == v1::CHECKPOINT_FORMAT_PYTORCH) {
      artifacts_.Add(whole, "pytorch_model.bin", WritePyTorch(checkpoint_.entries, control_.stop));
    } else if (options_.format() == v1::CHECKPOINT_FORMAT_PDPARAMS) {
      artifacts_.Add(whole, "model_state.pdparams", WritePdparams(checkpoint_.entries));
    } else {
      for (const Entry& entry : checkpoint_.entries)
        artifacts_.Add(v1::ARTIFACT_KIND_VARIABLE, entry.name, WriteVariable(entry));
    }
  }

  v1::CheckpointReport report_;
  v1::CheckpointOptions& options_;
  const JobControl& control_;
  const Stages stages_;
  checkpoint::Checkpoint checkpoint_;
  Artifacts artifacts_;
};

}  // namespace

void ValidateOptions(const v1::CheckpointOptions& options) {
  if (!v1::CheckpointFormat_IsValid(options.format()) || options.format() == v1::CHECKPOINT_FORMAT_TENSORFLOW)
    throw InvalidOption("p2o does not write this format",
                        "Choose safetensors, PyTorch, .pdparams or a Paddle folder.");
  if (!v1::BertNames_IsValid(options.bert_names()))
    throw InvalidOption("these BERT names are unknown", "Choose those of transformers or PaddleNLP.");
  if (!options.bert_config().empty()) {
    OnlyErrors([&] { return checkpoint::BertConfig(options.bert_config()); });
  } else if (options.bert_names() != v1::BERT_NAMES_UNSPECIFIED) {
    throw InvalidOption(
        Format("{} has no effect without {}", Mention(Option::kBertNames), Mention(Option::kBertConfig)),
        Format("Add {}.", Mention(Option::kBertConfig, "bert_config.json")));
  }
  for (const v1::Rename& rename : options.renames()) {
    const std::string& name = rename.new_name();
    if (name.empty() || name.contains('\0') || !utf8_range::IsStructurallyValid(name))
      throw InvalidOption(Format("the new name of {} is empty or not text", Quoted(rename.old_name())),
                          "Write OLD=NEW.");
  }
}

v1::CheckpointReport ConvertCheckpoint(const CheckpointSource& source, const v1::CheckpointOptions& options,
                                       const OpenArtifact& open, const JobControl& control) {
  ValidateOptions(options);
  return OnlyErrors([&] { return CheckpointConversion(options, control).Run(source, open); });
}

}  // namespace p2o
