#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/flag_spelling.h"
#include "cli/server_choice.h"
#include "engine/pipeline/pipeline.h"

namespace p2o::cli {

// Turns models into results, in this process or through a server. Its functions throw Error.
class Converter {
 public:
  Converter() = default;
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  virtual ~Converter() = default;

  // After a retry, `open` is called again for the same artifact, and must start it afresh.
  virtual v1::Report Convert(const ModelSource& source, const v1::ConvertOptions& options,
                             const OpenArtifact& open) = 0;
  virtual v1::CheckpointReport ConvertCheckpoint(const CheckpointSource& source,
                                                 const v1::CheckpointOptions& options,
                                                 const OpenArtifact& open) = 0;
  virtual v1::Inspection Inspect(const ModelSource& source, const InspectOptions& options) = 0;
};

enum class Transfer : uint8_t { kUpload, kDownload };

struct ConverterControl {
  std::optional<std::chrono::system_clock::time_point> deadline;
  std::function<void(const v1::Progress&)> on_progress;
  std::function<void(Transfer, int64_t done_bytes, int64_t total_bytes)> on_transfer;
};

std::unique_ptr<Converter> MakeLocalConverter(ConverterControl control);
std::unique_ptr<Converter> MakeRemoteConverter(ServerChoice server, ConverterControl control);

// An error from a server, whose status may have had no room for some of the problems.
class RemoteError final : public Error {
 public:
  // `reason` stands in for the first problem's, which may be newer than this client.
  RemoteError(Reason reason, std::vector<v1::Problem> received, int64_t omitted)
      : Error(reason, received.front().message(), ""), received_(std::move(received)), omitted_(omitted) {}

  const std::vector<v1::Problem>& received() const { return received_; }
  int64_t omitted() const { return omitted_; }

 private:
  std::vector<v1::Problem> received_;
  int64_t omitted_;
};

inline Error TimedOut() {
  const std::string timeout = ClientMention("timeout");
  return {Reason::kDeadlineExceeded, Format("the time that {} allows ran out", timeout),
          Format("Try again with a longer {}.", timeout)};
}

}  // namespace p2o::cli
