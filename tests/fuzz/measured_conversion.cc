// Converts each model in turn, and prints what that cost as a line of JSON. growth.py compares the lines.

#include <google/protobuf/text_format.h>
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <new>

#include "bench/open_model.h"
#include "engine/base/quoting.h"
#include "engine/pipeline/pipeline.h"

namespace {

struct Heap {
  int64_t allocations = 0;
  int64_t allocated_bytes = 0;
  int64_t held_bytes = 0;
  int64_t peak_bytes = 0;
};

Heap heap;  // NOLINT(*-avoid-non-const-global-variables): `operator new` can reach nothing else.

}  // namespace

// NOLINTBEGIN(*-no-malloc, *-owning-memory)
void* operator new(size_t size) {
  void* memory = std::malloc(size);
  if (!memory) throw std::bad_alloc();
  const auto bytes = static_cast<int64_t>(malloc_usable_size(memory));
  ++heap.allocations;
  heap.allocated_bytes += bytes;
  heap.peak_bytes = std::max(heap.peak_bytes, heap.held_bytes += bytes);
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  heap.held_bytes -= static_cast<int64_t>(malloc_usable_size(memory));
  std::free(memory);
}
// NOLINTEND(*-no-malloc, *-owning-memory)

void operator delete(void* memory, size_t /*size*/) noexcept { operator delete(memory); }

namespace p2o::fuzz {
namespace {

class CountingSink final : public ByteSink {
 public:
  void Write(std::span<const std::byte> bytes) override { written += std::ssize(bytes); }
  int64_t written = 0;
};

std::string Measured(const std::filesystem::path& folder, const v1::ConvertOptions& options) {
  const bench::OpenModel model(folder / "inference.json", folder / "inference.pdiparams");
  CountingSink sink;
  std::string refusal;
  heap = {};
  const std::clock_t start = std::clock();
  try {
    Convert(model.source(), options, [&](const v1::Artifact&) -> ByteSink& { return sink; }, {});
  } catch (const Error& error) {
    refusal = Format("{}: {}", CodeOf(error.reason()), error.what());
  }
  return Format(R"({{"refusal": {}, "seconds": {}, "allocations": {}, "allocated bytes": {}, )"
                R"("peak bytes": {}, "written bytes": {}}})",
                JsonString(refusal), static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC,
                heap.allocations, heap.allocated_bytes, heap.peak_bytes, sink.written);
}

}  // namespace
}  // namespace p2o::fuzz

int main(int argc, char** argv) try {
  const std::span<char*> arguments(argv, argc);
  p2o::v1::ConvertOptions options;
  if (argc < 3 || !google::protobuf::TextFormat::ParseFromString(arguments[1], &options))
    throw std::invalid_argument("usage: fuzz_growth OPTIONS FOLDER...");
  for (const char* folder : arguments.subspan(2)) std::cout << p2o::fuzz::Measured(folder, options) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
