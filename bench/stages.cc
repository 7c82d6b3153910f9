// Google Benchmark cases for one model: its stages and the worker pool. There are also the lazy tensors.
//
//   bench-stages [--benchmark_...] GRAPH WEIGHTS

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <iostream>
#include <latch>
#include <map>

#include "engine/graph/lazy_floats.h"
#include "engine/ops/quantization/channels.h"
#include "engine/ops/quantization/int8_kernels.h"
#include "engine/precision/half/half_tensors.h"
#include "open_model.h"
#include "service/jobs/spool.h"
#include "service/jobs/worker_pool.h"

namespace p2o::bench {
namespace {

v1::Report ConvertToFile(const OpenModel& model) {
  const service::Spool file(std::filesystem::temp_directory_path());
  FileSink sink(file.fd());
  return Convert(model.source(), {}, [&](const v1::Artifact&) -> ByteSink& { return sink; });
}

// Each stage's seconds are a counter.
void Stages(benchmark::State& state, const OpenModel* model) {
  ConvertToFile(*model);  // The first builds the tables.
  while (state.KeepRunning()) {
    const v1::Report report = ConvertToFile(*model);
    for (const v1::StageTime& time : report.stage_times()) {
      std::string name = v1::Stage_Name(time.stage()).substr(std::string_view("STAGE_").size());
      for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
      state.counters[name] = {state.counters[name] + time.seconds(), benchmark::Counter::kAvgIterations};
    }
  }
}

void Pool(benchmark::State& state, const OpenModel* model, int workers) {
  constexpr int kJobs = 32;
  service::WorkerPool pool(workers);
  while (state.KeepRunning()) {
    std::latch done(kJobs);
    std::vector<std::unique_ptr<service::WorkerPool::Place>> places(kJobs);
    for (auto& place : places) {
      place = pool.Submit({}, [&] {
        ConvertToFile(*model);
        done.count_down();
      });
    }
    done.wait();
  }
  state.SetItemsProcessed(state.iterations() * kJobs);
}

constexpr int64_t kRows = 768;

// Reads a function of a matrix in memory, a piece at a time, as the writer does.
void Kernel(benchmark::State& state, Tensor (*function)(const Tensor&)) {
  std::vector<double> numbers(kRows * 3072);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = std::sin(static_cast<double>(i));
  const Tensor matrix = Tensor::FromReals(DType::kFloat32, {kRows, 3072}, numbers);
  const SharedBytes result = function(matrix).bytes();
  std::vector<std::byte> piece(256 << 10);
  while (state.KeepRunning()) {
    for (int64_t offset = 0; offset < result->size(); offset += std::ssize(piece))
      result->Read(offset, piece);
  }
  state.SetBytesProcessed(state.iterations() * matrix.bytes()->size());
}

Tensor Folded(const Tensor& matrix) {
  std::vector<double> factors(kRows, 0.5);
  factors.front() = 2;
  return LazyScaled(matrix, 0, factors);
}

Tensor Packed(const Tensor& matrix) {
  return MapChannels(matrix, 0, DType::kInt8, [](std::span<float> values, const Channels& channels) {
    Quantize(values, {.is_symmetric = true}, channels.Spread(std::vector(kRows, 1.0F)),
             channels.Spread(std::vector(kRows, 127.0F)));
  });
}

void Run(const OpenModel& model) {
  benchmark::RegisterBenchmark("Stages", Stages, &model)->UseRealTime();
  benchmark::RegisterBenchmark("PoolOfOne", Pool, &model, 1)->UseRealTime();
  benchmark::RegisterBenchmark("PoolOfTwo", Pool, &model, 2)->UseRealTime();
  benchmark::RegisterBenchmark("KernelNarrow", Kernel, LazyHalf);
  benchmark::RegisterBenchmark("KernelFold", Kernel, Folded);
  benchmark::RegisterBenchmark("KernelPack", Kernel, Packed);
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace p2o::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 3) {
    std::cerr << "usage: bench-stages [--benchmark_...] GRAPH WEIGHTS\n";
    return 2;
  }
  // As in a p2o-server with two workers.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  mallopt(M_ARENA_MAX, 2);
  p2o::bench::Run({argv[1], argv[2]});
}
