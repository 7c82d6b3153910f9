#include "engine/base/reason_table.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace p2o {
namespace {

using enum Reason;
using Group = ReasonRow::Group;
using Status = absl::StatusCode;

// After a change, run `./dev docs`.
constexpr auto kTable = std::to_array<ReasonRow>({
    {kNoModel, "NO_MODEL", Group::kModel, Status::kInvalidArgument, "The files hold no graph"},
    {kSeveralModels, "SEVERAL_MODELS", Group::kModel, Status::kInvalidArgument,
     "The files hold more than one graph"},
    {kMissingWeights, "MISSING_WEIGHTS", Group::kModel, Status::kInvalidArgument,
     "No file holds the weights, or a TensorFlow checkpoint lacks a shard"},
    {kSeveralWeights, "SEVERAL_WEIGHTS", Group::kModel, Status::kInvalidArgument,
     "Several files could hold the weights"},
    {kFileNotFound, "FILE_NOT_FOUND", Group::kModel, Status::kInvalidArgument,
     "The request names a graph or weights file that it does not include"},
    {kEmptyFile, "EMPTY_FILE", Group::kModel, Status::kInvalidArgument, "A file has no bytes"},
    {kTruncatedGraph, "TRUNCATED_GRAPH", Group::kModel, Status::kInvalidArgument,
     "The graph is incomplete, or a `.json` graph is not in UTF-8"},
    {kTruncatedWeights, "TRUNCATED_WEIGHTS", Group::kModel, Status::kInvalidArgument,
     "The weights file is incomplete"},
    {kWeightsMismatch, "WEIGHTS_MISMATCH", Group::kModel, Status::kInvalidArgument,
     "The weights differ from the graph's in number, type or shape"},
    {kSwappedFiles, "SWAPPED_FILES", Group::kModel, Status::kInvalidArgument,
     "The graph was given as the weights, or the reverse"},
    {kTrainingCheckpoint, "TRAINING_CHECKPOINT", Group::kModel, Status::kInvalidArgument,
     "A file was saved for training, not for inference"},
    {kNoOutputs, "NO_OUTPUTS", Group::kModel, Status::kInvalidArgument,
     "The graph has no outputs, as when it was saved for training"},
    {kGitLfsPointer, "GIT_LFS_POINTER", Group::kModel, Status::kInvalidArgument,
     "A file is a pointer to the real one"},
    {kWebPage, "WEB_PAGE", Group::kModel, Status::kInvalidArgument, "A file is an HTML page"},
    {kUnexpectedArchive, "UNEXPECTED_ARCHIVE", Group::kModel, Status::kInvalidArgument,
     "An archive is where a plain file should be, or is packed in a way that p2o does not read"},
    {kAlreadyOnnx, "ALREADY_ONNX", Group::kModel, Status::kInvalidArgument, "A file is an ONNX model"},
    {kUnrecognizedFile, "UNRECOGNIZED_FILE", Group::kModel, Status::kInvalidArgument,
     "A file is of no kind that p2o knows"},
    {kDamagedArchive, "DAMAGED_ARCHIVE", Group::kModel, Status::kInvalidArgument,
     "An archive is truncated or fails its checksum"},
    {kEncryptedArchive, "ENCRYPTED_ARCHIVE", Group::kModel, Status::kInvalidArgument,
     "An archive needs a password"},
    {kMalformedGraph, "MALFORMED_GRAPH", Group::kModel, Status::kInvalidArgument,
     "The graph parses, but contradicts itself"},
    {kInvalidOption, "INVALID_OPTION", Group::kModel, Status::kInvalidArgument,
     "An option is out of range or misspelled"},
    {kUnknownName, "UNKNOWN_NAME", Group::kModel, Status::kInvalidArgument,
     "An option names an input, output or tensor that the model lacks. The remedy lists the nearest"},
    {kNamesCollide, "NAMES_COLLIDE", Group::kModel, Status::kInvalidArgument,
     "Two inputs, outputs or tensors would have one name"},
    {kInputShapeRefused, "INPUT_SHAPE_REFUSED", Group::kModel, Status::kInvalidArgument,
     "An operator cannot take the shapes of `--input-shape`"},
    {kInvalidDictionary, "INVALID_DICTIONARY", Group::kModel, Status::kInvalidArgument,
     "The [OCR dictionary](#ocr-dictionaries) is broken, or is some other file"},
    {kDictionaryMismatch, "DICTIONARY_MISMATCH", Group::kModel, Status::kInvalidArgument,
     "The OCR dictionary's length does not fit the model"},
    {kNoCheckpoint, "NO_CHECKPOINT", Group::kCheckpoint, Status::kInvalidArgument,
     "The files hold no checkpoint"},
    {kSeveralCheckpoints, "SEVERAL_CHECKPOINTS", Group::kCheckpoint, Status::kInvalidArgument,
     "The files hold more than one"},
    {kNotACheckpoint, "NOT_A_CHECKPOINT", Group::kCheckpoint, Status::kInvalidArgument,
     "The files hold a model"},
    {kMissingIndex, "MISSING_INDEX", Group::kCheckpoint, Status::kInvalidArgument,
     "TensorFlow's index is absent"},
    {kDamagedCheckpoint, "DAMAGED_CHECKPOINT", Group::kCheckpoint, Status::kInvalidArgument,
     "A file is truncated, contradicts itself or fails a checksum"},
    {kNothingToWrite, "NOTHING_TO_WRITE", Group::kCheckpoint, Status::kInvalidArgument,
     "There is only optimizer state, or no numeric tensor"},
    {kUnsafeName, "UNSAFE_NAME", Group::kCheckpoint, Status::kInvalidArgument,
     "A tensor's name cannot be a file in a folder"},
    {kInvalidBertConfig, "INVALID_BERT_CONFIG", Group::kCheckpoint, Status::kInvalidArgument,
     "The BERT config is unfit"},
    {kNotBert, "NOT_BERT", Group::kCheckpoint, Status::kInvalidArgument,
     "The checkpoint is of another network"},
    {kBertMismatch, "BERT_MISMATCH", Group::kCheckpoint, Status::kInvalidArgument,
     "The checkpoint does not fit the BERT config"},
    {kMissingParameter, "MISSING_PARAMETER", Group::kCheckpoint, Status::kInvalidArgument,
     "With `--weights`, a parameter has no tensor"},
    {kAmbiguousParameter, "AMBIGUOUS_PARAMETER", Group::kCheckpoint, Status::kInvalidArgument,
     "With `--weights`, a parameter has several tensors"},
    {kQuantizedParameter, "QUANTIZED_PARAMETER", Group::kCheckpoint, Status::kInvalidArgument,
     "With `--weights`, a parameter is stored quantized"},
    {kMatchedByNumber, "MATCHED_BY_NUMBER", Group::kCheckpoint, Status::kInvalidArgument,
     "With `--weights`, only [the order in which they were "
     "built](checkpoints.md#new-weights-for-an-exported-graph) tells some layers apart, and "
     "`--same-layer-order` is not given"},
    {kStaleWeight, "STALE_WEIGHT", Group::kCheckpoint, Status::kInvalidArgument,
     "With `--weights`, a buffer would keep its exported value, while the checkpoint has an unused tensor of "
     "its shape"},
    {kUnsupportedOperator, "UNSUPPORTED_OPERATOR", Group::kUnsupported, Status::kFailedPrecondition,
     "The operator has no lowering"},
    {kUnsupportedUse, "UNSUPPORTED_USE", Group::kUnsupported, Status::kFailedPrecondition,
     "The operator has one, but not for this attribute, input or result"},
    {kUnsupportedOpset, "UNSUPPORTED_OPSET", Group::kUnsupported, Status::kFailedPrecondition,
     "The operator does not fit the opset under `--exact-opset`, or fits none"},
    {kUnsupportedType, "UNSUPPORTED_TYPE", Group::kUnsupported, Status::kFailedPrecondition,
     "An input or output is complex, a tensor array or of unknown rank, or with `--fp16-io` a constant or a "
     "weight too large for float16 reaches it. Or a weight is float8, sparse or a vocabulary. Or the chosen "
     "format lacks the type of a checkpoint's tensor"},
    {kBackendUnsupported, "BACKEND_UNSUPPORTED", Group::kUnsupported, Status::kFailedPrecondition,
     "The [backend](backends.md) would reject a node, or compute it wrongly",
     "The backend's own tools will reject a node or an input"},
    {kStatefulModel, "STATEFUL_MODEL", Group::kUnsupported, Status::kFailedPrecondition,
     "The model updates a weight that its next run reads, or a quantizer was saved in training mode"},
    {kUnsupportedVersion, "UNSUPPORTED_VERSION", Group::kUnsupported, Status::kFailedPrecondition,
     "The graph is from a newer Paddle than p2o knows, or was [optimized for one "
     "runtime](operator-notes.md#optimized-graphs), such as Paddle-Lite"},
    {kNmsNotLast, "NMS_NOT_LAST", Group::kUnsupported, Status::kFailedPrecondition,
     "With `--nms padded`, further operators read the table of boxes. With `--nms none`, the NMS is in a "
     "loop or takes a list of regions"},
    {kUnsafePickle, "UNSAFE_PICKLE", Group::kUnsupported, Status::kFailedPrecondition,
     "A pickle calls something other than what rebuilds arrays and dicts"},
    {kUnsupportedCheckpoint, "UNSUPPORTED_CHECKPOINT", Group::kUnsupported, Status::kFailedPrecondition,
     "A checkpoint uses a type or a form that p2o does not read"},
    {kModelTooLarge, "MODEL_TOO_LARGE", Group::kUnsupported, Status::kFailedPrecondition,
     "Even without its weights, the ONNX file would pass protobuf's limit of 2 GiB"},
    {kCheckerFailed, "CHECKER_FAILED", Group::kUnsupported, Status::kFailedPrecondition,
     "ONNX's checker rejects the result"},
    {kLimitExceeded, "LIMIT_EXCEEDED", Group::kOther, Status::kResourceExhausted,
     "The graph or its `inference.yml` passes one of the [limits](limits.md), or a checkpoint has too many "
     "entries"},
    {kArchiveTooLarge, "ARCHIVE_TOO_LARGE", Group::kOther, Status::kResourceExhausted,
     "An archive has too many entries, or it or its files that are no part of the model expand to [too "
     "much](limits.md)"},
    {kTooManyFiles, "TOO_MANY_FILES", Group::kOther, Status::kResourceExhausted,
     "A call has more files than the server allows, or a checkpoint's folder holds over a million"},
    {kIoError, "IO_ERROR", Group::kOther, Status::kUnavailable, "The system failed a read or a write"},
    {kCancelled, "CANCELLED", Group::kOther, Status::kCancelled, "The caller gave up"},
    {kInternal, "INTERNAL", Group::kOther, Status::kInternal, "A fault in p2o"},
    {kMalformedRequest, "MALFORMED_REQUEST", Group::kService, Status::kInvalidArgument,
     "The call's messages are out of order, or do not fit its header"},
    {kUploadTooLarge, "UPLOAD_TOO_LARGE", Group::kService, Status::kResourceExhausted,
     "The files pass the server's `--max-upload-bytes`"},
    {kOutputTooLarge, "OUTPUT_TOO_LARGE", Group::kService, Status::kResourceExhausted,
     "The result passes its `--max-output-bytes`"},
    {kJobTooLarge, "JOB_TOO_LARGE", Group::kService, Status::kResourceExhausted,
     "The call needs more spool or memory than the server has in all"},
    {kMemoryLimit, "MEMORY_LIMIT", Group::kService, Status::kResourceExhausted,
     "The job passed its `--max-job-memory-bytes`"},
    {kTimeLimit, "TIME_LIMIT", Group::kService, Status::kResourceExhausted,
     "The job passed its `--job-timeout`"},
    {kServerBusy, "SERVER_BUSY", Group::kService, Status::kUnavailable,
     "The server is full, or the call [gave way to another](server.md#sharing-among-callers)"},
    {kSpoolFull, "SPOOL_FULL", Group::kService, Status::kUnavailable, "Other calls fill the server's spool"},
    {kServerStopping, "SERVER_STOPPING", Group::kService, Status::kUnavailable,
     "The server stopped before the call had ended"},
    {kUnauthenticated, "UNAUTHENTICATED", Group::kService, Status::kUnauthenticated,
     "The token is missing or wrong, or the server cannot check the caller's certificate"},
    {kTransferStalled, "TRANSFER_STALLED", Group::kService, Status::kDeadlineExceeded,
     "An upload or a download stood still for the server's `--stall-timeout`"},
    {kChecksumMismatch, "CHECKSUM_MISMATCH", Group::kService, Status::kDataLoss,
     "A file does not match its `crc32c`"},
    {kWorkerDied, "WORKER_DIED", Group::kService, Status::kInternal,
     "The process that ran the job crashed or was killed"},
    {kPathNotFound, "PATH_NOT_FOUND", Group::kClient, Status::kInvalidArgument,
     "A path that was given leads to nothing"},
    {kUnreadableFile, "UNREADABLE_FILE", Group::kClient, Status::kInvalidArgument,
     "A needed file is not readable, or is a dangling link"},
    {kUnwritableOutput, "UNWRITABLE_OUTPUT", Group::kClient, Status::kInvalidArgument,
     "A file of the result would go where it cannot be written"},
    {kOutputIsInput, "OUTPUT_IS_INPUT", Group::kClient, Status::kInvalidArgument,
     "It would replace an input or a credential"},
    {kOutputExists, "OUTPUT_EXISTS", Group::kClient, Status::kInvalidArgument,
     "[Another's file](cli.md#what-is-replaced) is in a side file's place, or a checkpoint's folder exists"},
    {kOutputsCollide, "OUTPUTS_COLLIDE", Group::kClient, Status::kInvalidArgument,
     "Two files of the result have one path"},
    {kUsage, "USAGE", Group::kClient, Status::kInvalidArgument, "A mistake on the command line"},
    {kBadCredentials, "BAD_CREDENTIALS", Group::kClient, Status::kUnavailable,
     "A token, certificate or key file is unreadable or unfit"},
    {kServerUnreachable, "SERVER_UNREACHABLE", Group::kClient, Status::kUnavailable,
     "No p2o-server answered"},
    {kCallFailed, "CALL_FAILED", Group::kClient, Status::kUnavailable,
     "A [proxy](deployment.md#behind-a-proxy) refused or cut the call"},
    {kServerLost, "SERVER_LOST", Group::kClient, Status::kUnavailable,
     "Two connections were lost while the job ran"},
    {kDamagedReply, "DAMAGED_REPLY", Group::kClient, Status::kDataLoss, "The reply is corrupt"},
    {kUnknownArtifact, "UNKNOWN_ARTIFACT", Group::kClient, Status::kInternal,
     "The reply holds a kind of file that this client does not know"},
    {kDeadlineExceeded, "DEADLINE_EXCEEDED", Group::kClient, Status::kDeadlineExceeded,
     "`--timeout` ran out"},
    {kNotOnnx, "NOT_ONNX", Group::kVerify, Status::kInvalidArgument,
     "The model is something else, or incomplete"},
    {kBadRecording, "BAD_RECORDING", Group::kVerify, Status::kInvalidArgument,
     "The recording is damaged, lacks an input, has a tensor twice, or has nothing to compare"},
    {kLoadFailed, "LOAD_FAILED", Group::kVerify, Status::kInvalidArgument,
     "ONNX Runtime rejects the model. It has no kernels for custom operators"},
    {kRunFailed, "RUN_FAILED", Group::kVerify, Status::kInvalidArgument,
     "ONNX Runtime fails on the recorded inputs"},
    {kNoOnnxRuntime, "NO_ONNX_RUNTIME", Group::kVerify, Status::kUnavailable,
     "The library is absent or too old"},
    {kOpsetRaised, "OPSET_RAISED", Group::kWarning, Status::kOk, "",
     "The model or the backend needs a higher opset than the one asked for"},
    {kOpsetLowered, "OPSET_LOWERED", Group::kWarning, Status::kOk, "",
     "The backend does not read the opset that was asked for"},
    {kQuantizationChanged, "QUANTIZATION_CHANGED", Group::kWarning, Status::kOk, "",
     "The chosen [form of quantization](quantization.md#what-is-written) does not give exactly Paddle's "
     "results"},
    {kRangeMissing, "RANGE_MISSING", Group::kWarning, Status::kOk, "",
     "The model records no range for a convolution's input or result, which that form needs"},
    {kRandomOperator, "RANDOM_OPERATOR", Group::kWarning, Status::kOk, "",
     "The model draws random numbers. They have Paddle's distribution, but not its values"},
    {kPrecisionReduced, "PRECISION_REDUCED", Group::kWarning, Status::kOk, "",
     "A float64 operator is computed in float32, because ONNX Runtime has no other kernel for it"},
    {kKeptInFloat32, "KEPT_IN_FLOAT32", Group::kWarning, Status::kOk, "",
     "With `checkpoint --fp16`, float16 cannot hold these tensors, so they stay as they are"},
    {kOutputRenamed, "OUTPUT_RENAMED", Group::kWarning, Status::kOk, "",
     "Paddle gave an output the name of an input or of another output, so it got a suffix"},
    {kNameChanged, "NAME_CHANGED", Group::kWarning, Status::kOk, "",
     "[TensorRT's cache](backends.md#tensorrt) cannot hold the name of an input or output, so it has another "
     "in the model too"},
    {kOutputRankVaries, "OUTPUT_RANK_VARIES", Group::kWarning, Status::kOk, "",
     "As in Paddle, an output's rank depends on the inputs that the message names: branches or passes give "
     "it "
     "different ranks, or a squeezed dynamic axis stays unless its length is 1"},
    {kLoopRankRaised, "LOOP_RANK_RAISED", Group::kWarning, Status::kOk, "",
     "A loop's variable starts as one number and gains axes. If no pass assigns it, it has them too, where "
     "Paddle's has none. The message names the inputs that decide this"},
    {kRankAssumed, "RANK_ASSUMED", Group::kWarning, Status::kOk, "",
     "Operators read a squeezed dynamic axis. For the inputs that the message names, Paddle goes on with "
     "another rank, and the model fails at run time. See [ranks that change](ranks.md)"},
    {kOptionUnused, "OPTION_UNUSED", Group::kWarning, Status::kOk, "",
     "An option concerns something that the model does not have"},
    {kLatestStep, "LATEST_STEP", Group::kWarning, Status::kOk, "",
     "A folder of checkpoints was given, and this step was taken"},
    {kFileSkipped, "FILE_SKIPPED", Group::kWarning, Status::kOk, "",
     "A file among Paddle's variables is no tensor"},
    {kKeptFromExport, "KEPT_FROM_EXPORT", Group::kWarning, Status::kOk, "",
     "With `--weights`, the checkpoint has nothing that could be the new value of a constant or a buffer of "
     "the graph"},
    {kGeluDiffers, "GELU_DIFFERS", Group::kWarning, Status::kOk, "",
     "PaddleNLP's BERT does not compute Google's form of GELU"},
    {kSideFileIgnored, "SIDE_FILE_IGNORED", Group::kWarning, Status::kInvalidArgument, "",
     "`inference.yml` is unreadable, or is broken and lists no dictionary"},
});

static_assert(std::ranges::equal(kTable, std::views::iota(0, static_cast<int>(kCount)), {},
                                 [](const ReasonRow& row) { return static_cast<int>(row.reason); }),
              "each Reason needs one row, in the enum's order");

}  // namespace

std::span<const ReasonRow> ReasonTable() { return kTable; }

const ReasonRow& RowOf(Reason reason) { return kTable.at(std::to_underlying(reason)); }

std::string_view CodeOf(Reason reason) { return RowOf(reason).code; }

std::optional<Reason> FindReason(std::string_view code) {
  for (const ReasonRow& row : kTable) {
    if (row.code == code) return row.reason;
  }
  return std::nullopt;
}

ErrorKind KindOf(Status status) {
  switch (status) {
    case Status::kInvalidArgument:
      return ErrorKind::kInvalidInput;
    case Status::kFailedPrecondition:
      return ErrorKind::kUnsupported;
    case Status::kResourceExhausted:
      return ErrorKind::kLimitExceeded;
    case Status::kCancelled:
      return ErrorKind::kCancelled;
    case Status::kOk:  // A warning was thrown.
    case Status::kInternal:
      return ErrorKind::kInternal;
    default:
      return ErrorKind::kIo;
  }
}

ErrorKind KindOf(Reason reason) { return KindOf(RowOf(reason).status); }

int ExitCodeOf(Reason reason) {
  if (reason == kUsage) return 2;
  const ErrorKind kind = KindOf(reason);
  const bool is_verdict = kind == ErrorKind::kInvalidInput || kind == ErrorKind::kUnsupported ||
                          kind == ErrorKind::kLimitExceeded;
  return is_verdict ? 1 : 3;
}

}  // namespace p2o
