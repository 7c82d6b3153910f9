#include "engine/paddle/file_kind.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "engine/base/mention.h"
#include "engine/paddle/compiled_graphs.h"

namespace p2o::paddle {
namespace {

using namespace std::string_view_literals;

// Field 1 holds block 0, whose first fields are its index, 0, and its parent's.
bool StartsProtobufGraph(std::string_view head) {
  if (!head.starts_with('\x0a')) return false;
  const auto* length_end =
      std::find_if(head.begin() + 1, head.end(), [](char byte) { return (byte & 0x80) == 0; });
  return length_end != head.end() &&
         std::string_view(length_end + 1, head.end()).starts_with("\x08\x00\x10"sv);
}

// A version of 0, then a small count of LoD levels. Without levels, a second version and a TensorDesc follow.
bool StartsWeights(std::string_view head) {
  if (head.size() < 21 || !head.starts_with("\0\0\0\0"sv) || head.substr(5, 7) != "\0\0\0\0\0\0\0"sv)
    return false;
  return head[4] != 0 || (head.substr(12, 4) == "\0\0\0\0"sv && head[20] == '\x08');
}

// A .nb file: the format's number in 2 bytes, a release or a commit in 16, and the graph's size in 8.
bool StartsPaddleLite(std::string_view head) {
  if (head.size() < 26 || static_cast<uint8_t>(head[0]) > 2 || head[1] != 0) return false;
  const auto is_of_version = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.'; };
  return std::ranges::all_of(head.substr(2, 4), is_of_version) && head.substr(22, 4) == "\0\0\0\0"sv;
}

// Field 1 is the IR version. A producer, a domain, a model version or the graph comes next.
bool StartsOnnx(std::string_view head) {
  return head.size() > 2 && head[0] == '\x08' && head[1] > 0 && head[1] < 32 &&
         "\x12\x1a\x22\x28\x32\x3a\x42"sv.contains(head[2]);
}

// Field 1 holds the first piece: its text, and then its score.
bool StartsSentencePiece(std::string_view head) {
  if (head.size() < 4 || head[0] != '\x0a' || head[2] != '\x0a') return false;
  const size_t score = 4 + static_cast<uint8_t>(head[3]);
  return score < head.size() && head[score] == '\x15' && static_cast<uint8_t>(head[1]) >= score + 3;
}

bool IsStub(std::string_view head) {
  constexpr size_t kShortestFile = 21;
  return head.find_first_not_of('\0') == std::string_view::npos ||
         (head.size() < kShortestFile && "\0\x0a\x80"sv.contains(head[0])) ||
         R"({"base_code":{"magic":"pir")"sv.starts_with(head);
}

// Vocabularies and OpenVINO's models start with "<" too. A storage service reports its errors in XML.
bool IsWebPage(std::string_view text) {
  constexpr std::array kTags = {"<!doctypehtml", "<html",   "<head>", "<body",  "<title", "<metahttp",
                                "<metacharset",  "<script", "<h1",    "<ahref", "<error>"};
  return text.starts_with('<') &&
         std::ranges::any_of(kTags, [&](const char* tag) { return text.contains(tag); });
}

FileKind IdentifyText(std::string head) {
  std::erase_if(head, [](unsigned char c) { return std::isgraph(c) == 0; });
  std::ranges::transform(head, head.begin(), [](unsigned char c) { return std::tolower(c); });
  if (head.starts_with('{') &&
      (head.contains(R"("magic":"pir")") || head.contains(R"("program":{"regions")"))) {
    return FileKind::kPirGraph;
  }
  if (head.starts_with("version") && head.contains("oidsha256:")) return FileKind::kLfsPointer;
  return IsWebPage(head) ? FileKind::kWebPage : FileKind::kOther;
}

Error Mistake(Reason reason, std::string_view name, std::string_view fault, std::string remedy) {
  return {reason, Format("{} {}", Quoted(name), fault), std::move(remedy)};
}

Error WrongFile(std::string_view name, FileKind kind, std::string_view wanted) {
  switch (kind) {
    case FileKind::kEmpty:
      return Mistake(Reason::kEmptyFile, name, "is empty", "The download or the export failed. Do it again.");
    case FileKind::kCheckpoint:
      if (name.ends_with(".pdopt")) {
        return Mistake(Reason::kTrainingCheckpoint, name, Format("is an optimizer's state, not {}", wanted),
                       Format("Pass the checkpoint's .pdparams file as {} beside an exported graph.",
                              Mention(Option::kCheckpoint)));
      }
      return Mistake(Reason::kTrainingCheckpoint, name, Format("is a training checkpoint, not {}", wanted),
                     Format("Pass it as {} beside an exported graph, or load it into its network and export "
                            "that with paddle.jit.save.",
                            Mention(Option::kCheckpoint)));
    case FileKind::kArchive:
      return Mistake(Reason::kUnexpectedArchive, name, Format("is an archive, not {}", wanted),
                     "Give the archive alone as the model, or unpack it and give the folder.");
    case FileKind::kPaddleLite:
      return CompiledFor("Paddle-Lite");
    case FileKind::kLfsPointer:
      return Mistake(Reason::kGitLfsPointer, name, Format("is a Git LFS pointer, not {}", wanted),
                     "Fetch the real file with `git lfs pull`.");
    case FileKind::kWebPage:
      return Mistake(
          Reason::kWebPage, name, Format("is an HTML page, not {}", wanted),
          "The download returned an error or a login page. Download it again from the file's raw link.");
    case FileKind::kOnnx:
      return Mistake(Reason::kAlreadyOnnx, name, Format("is an ONNX model, not {}", wanted),
                     "Use it as it is, or give the Paddle model that it was made from.");
    case FileKind::kSentencePiece:
      return Mistake(Reason::kUnrecognizedFile, name, Format("is a SentencePiece tokenizer, not {}", wanted),
                     "It needs no conversion. Give the files of the network that it belongs to.");
    case FileKind::kStub:
      return Mistake(Reason::kUnrecognizedFile, name,
                     Format("is not {}: it is truncated, or holds only zeros", wanted),
                     "Download or copy the file again.");
    case FileKind::kOther:
      return Mistake(Reason::kUnrecognizedFile, name, Format("is not {}", wanted),
                     "Give the files that paddle.jit.save or save_inference_model wrote. If they were "
                     "encrypted, decrypt them first.");
    default:
      return Mistake(Reason::kSwappedFiles, name,
                     Format("holds {}, not {}", IsGraph(kind) ? "a graph" : "weights", wanted),
                     Format("The two files may be swapped. Give the graph (.json, .pdmodel or __model__) as "
                            "the model, and the weights (.pdiparams) as {}.",
                            Mention(Option::kParamsFile)));
  }
}

}  // namespace

FileKind Identify(const ByteSource& file) {
  const std::string head = file.ReadString(0, 4096);
  if (head.empty()) return FileKind::kEmpty;
  if (StartsProtobufGraph(head)) return FileKind::kProtobufGraph;
  if (StartsWeights(head)) return FileKind::kWeights;
  if (StartsPaddleLite(head)) return FileKind::kPaddleLite;
  if (StartsOnnx(head)) return FileKind::kOnnx;
  if (head.size() > 1 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5)
    return FileKind::kCheckpoint;  // A pickle.
  const bool is_tar = head.size() > 262 && head.substr(257, 5) == "ustar";
  // Zip, an empty zip and gzip; then, to be named in a refusal, bzip2, xz, Zstandard, 7z and RAR.
  constexpr std::array kMagics = {"PK\x03\x04", "PK\x05\x06",       "\x1f\x8b",   "BZh9",
                                  "\3757zXZ",   "\x28\xb5\x2f\xfd", "7z\xbc\xaf", "Rar!\x1a"};
  if (is_tar || std::ranges::any_of(kMagics, [&](const char* magic) { return head.starts_with(magic); }))
    return FileKind::kArchive;
  if (StartsSentencePiece(head)) return FileKind::kSentencePiece;
  return IsStub(head) ? FileKind::kStub : IdentifyText(head);
}

Error NotAGraph(std::string_view name, FileKind kind) {
  return WrongFile(name, kind, "a Paddle inference graph");
}

Error NotWeights(std::string_view name, FileKind kind) {
  return WrongFile(name, kind, "Paddle inference weights");
}

Error NotACheckpoint(std::string_view name, FileKind kind) {
  if (IsFailedDownload(kind) || kind == FileKind::kStub || kind == FileKind::kSentencePiece)
    return WrongFile(name, kind, "a checkpoint");
  if (kind == FileKind::kArchive) {
    return Mistake(Reason::kUnexpectedArchive, name,
                   "is an archive, or a PyTorch file, which p2o writes but does not read",
                   "Unpack an archive and give its folder. Save a PyTorch model as safetensors.");
  }
  if (IsGraph(kind) || kind == FileKind::kOnnx || kind == FileKind::kPaddleLite) {
    return Mistake(Reason::kNotACheckpoint, name, "is a model, not a checkpoint",
                   "Give a training checkpoint. For ONNX, convert these files as a model.");
  }
  return Mistake(Reason::kUnrecognizedFile, name, "is not a checkpoint",
                 "Give what paddle.save, save_persistables, TensorFlow or safetensors wrote.");
}

}  // namespace p2o::paddle
