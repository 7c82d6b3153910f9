#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace p2o {

// The cause of an error or a warning. Each has a row in reason_table.cc, in this order.
enum class Reason : uint8_t {
  // Wrong or damaged input.
  kNoModel,
  kSeveralModels,
  kMissingWeights,
  kSeveralWeights,
  kFileNotFound,
  kEmptyFile,
  kTruncatedGraph,
  kTruncatedWeights,
  kWeightsMismatch,
  kSwappedFiles,
  kTrainingCheckpoint,
  kNoOutputs,
  kGitLfsPointer,
  kWebPage,
  kUnexpectedArchive,
  kAlreadyOnnx,
  kUnrecognizedFile,
  kDamagedArchive,
  kEncryptedArchive,
  kMalformedGraph,
  kInvalidOption,
  kUnknownName,
  kNamesCollide,
  kInputShapeRefused,
  kInvalidDictionary,
  kDictionaryMismatch,

  // Wrong or damaged checkpoints.
  kNoCheckpoint,
  kSeveralCheckpoints,
  kNotACheckpoint,
  kMissingIndex,
  kDamagedCheckpoint,
  kNothingToWrite,
  kUnsafeName,
  kInvalidBertConfig,
  kNotBert,
  kBertMismatch,
  kMissingParameter,
  kAmbiguousParameter,
  kQuantizedParameter,
  kMatchedByNumber,
  kStaleWeight,

  // A sound model that does not convert.
  kUnsupportedOperator,
  kUnsupportedUse,
  kUnsupportedOpset,
  kUnsupportedType,
  kBackendUnsupported,
  kStatefulModel,
  kUnsupportedVersion,
  kNmsNotLast,
  kUnsafePickle,
  kUnsupportedCheckpoint,
  kModelTooLarge,
  kCheckerFailed,

  // Other failures.
  kLimitExceeded,
  kArchiveTooLarge,
  kTooManyFiles,
  kIoError,
  kCancelled,
  kInternal,

  // From a server.
  kMalformedRequest,
  kUploadTooLarge,
  kOutputTooLarge,
  kJobTooLarge,
  kMemoryLimit,
  kTimeLimit,
  kServerBusy,
  kSpoolFull,
  kServerStopping,
  kUnauthenticated,
  kTransferStalled,
  kChecksumMismatch,
  kWorkerDied,

  // From a client.
  kPathNotFound,
  kUnreadableFile,
  kUnwritableOutput,
  kOutputIsInput,
  kOutputExists,
  kOutputsCollide,
  kUsage,
  kBadCredentials,
  kServerUnreachable,
  kCallFailed,
  kServerLost,
  kDamagedReply,
  kUnknownArtifact,
  kDeadlineExceeded,

  // From `verify`.
  kNotOnnx,
  kBadRecording,
  kLoadFailed,
  kRunFailed,
  kNoOnnxRuntime,

  // Warnings.
  kOpsetRaised,
  kOpsetLowered,
  kQuantizationChanged,
  kRangeMissing,
  kRandomOperator,
  kPrecisionReduced,
  kKeptInFloat32,
  kOutputRenamed,
  kNameChanged,
  kOutputRankVaries,
  kLoopRankRaised,
  kRankAssumed,
  kOptionUnused,
  kLatestStep,
  kFileSkipped,
  kKeptFromExport,
  kGeluDiffers,
  kSideFileIgnored,

  kCount,  // No reason, but their number.
};

// Whose fault a failure is.
enum class ErrorKind : uint8_t {
  kInvalidInput,   // Corrupt or wrong files, or bad options.
  kUnsupported,    // A sound model that cannot be converted exactly.
  kLimitExceeded,  // Past a limit, so a retry cannot help.
  kCancelled,
  kIo,        // A disk, a server or time failed: no verdict on the model.
  kInternal,  // A fault in p2o.
};

// The stable name that programs match, such as "UNSUPPORTED_OPSET".
std::string_view CodeOf(Reason reason);
// Nothing for a code that this version does not have.
std::optional<Reason> FindReason(std::string_view code);
ErrorKind KindOf(Reason reason);

}  // namespace p2o
