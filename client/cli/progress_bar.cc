#include "cli/progress_bar.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <string_view>

namespace p2o::cli {
namespace {

constexpr double kTransferShare = 0.3;  // Of the bar, for each of unpacking, upload and download.

double Fraction(int64_t done, int64_t total) {
  return total > 0 ? std::clamp(static_cast<double>(done) / static_cast<double>(total), 0.0, 1.0) : 0;
}

}  // namespace

ProgressBar::ProgressBar(bool remote) : remote_(remote) {
  const char* terminal = std::getenv("TERM");
  if (isatty(STDERR_FILENO) == 0 || (terminal != nullptr && std::string_view(terminal) == "dumb")) return;
  namespace option = indicators::option;
  bar_ = std::make_unique<indicators::ProgressBar>(option::BarWidth{24}, option::ShowPercentage{true},
                                                   option::Stream{std::cerr});
}

ProgressBar::~ProgressBar() { Erase(); }

void ProgressBar::Show(const v1::Progress& progress) {
  if (!bar_) return;  // Naming a stage would load the API's descriptors.
  const double fraction = Fraction(progress.done_bytes(), progress.total_bytes());
  if (progress.stage() == v1::STAGE_UNPACK) {
    Draw("unpack", kTransferShare * fraction);
    return;
  }
  const double stages = std::max(progress.stage() - v1::STAGE_UNPACK, 0) + fraction;
  const double start = remote_ ? kTransferShare : 0;
  Draw(absl::AsciiStrToLower(absl::StripPrefix(v1::Stage_Name(progress.stage()), "STAGE_")),
       start + (1 - 2 * start) * stages / (v1::STAGE_WRITE - v1::STAGE_QUEUE));
}

void ProgressBar::Show(Transfer transfer, int64_t done_bytes, int64_t total_bytes) {
  const bool up = transfer == Transfer::kUpload;
  Draw(up ? "upload" : "download",
       (up ? 0 : 1 - kTransferShare) + kTransferShare * Fraction(done_bytes, total_bytes));
}

void ProgressBar::Erase() const {
  if (bar_) std::cerr << "\r\x1b[K" << std::flush;
}

void ProgressBar::Draw(const std::string& label, double fraction) {
  // A stage can run twice, yet the bar never goes back. At 100 the library would end the line.
  const int percent = std::clamp(static_cast<int>(fraction * 100), percent_, 99);
  if (!bar_ || (label == label_ && percent == percent_)) return;
  label_ = label;
  percent_ = percent;
  bar_->set_option(indicators::option::PostfixText{Format("{:<8}", label)});
  bar_->set_progress(percent);
}

}  // namespace p2o::cli
