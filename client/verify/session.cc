#include "verify/session.h"

#include <core/session/onnxruntime_c_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "engine/base/error.h"
#include "verify/onnx_file.h"

namespace p2o::verify {
namespace {

// That of ONNX Runtime 1.21, the first to find external data for a model in memory. Later ones only add to
// it.
constexpr uint32_t kApiVersion = 21;

Error NoRuntime(std::string message) {
  return {Reason::kNoOnnxRuntime, std::move(message),
          "Install ONNX Runtime 1.21 or later, and set P2O_ONNXRUNTIME to the path of its libonnxruntime.so. "
          "The Python package has that file in its folder capi."};
}

// It is never unloaded: its threads and its static objects outlive any session.
const OrtApiBase& Library() {
  static const OrtApiBase* const kBase = [] {
    // Microsoft's builds would report to Microsoft, and begin before their API can forbid it.
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    const char* chosen = std::getenv("P2O_ONNXRUNTIME");
    const char* name = chosen && *chosen ? chosen : "libonnxruntime.so.1";
    void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    void* entry = library ? dlsym(library, "OrtGetApiBase") : nullptr;
    if (!entry) throw NoRuntime(Format("cannot load ONNX Runtime: {}", Printable(dlerror())));
    return reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
  }();
  return *kBase;
}

const OrtApi& Api() {
  static const OrtApi* const kApi = Library().GetApi(kApiVersion);
  if (!kApi) throw NoRuntime(Format("ONNX Runtime {} is too old", RuntimeVersion()));
  return *kApi;
}

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Frees the status. Unset if there was no failure.
std::optional<std::string> Failure(OrtStatus* status) {
  if (!status) return std::nullopt;
  const Owned<OrtStatus> owned(status, Api().ReleaseStatus);
  std::string message = Api().GetErrorMessage(status);
  std::ranges::replace(message, '\n', ' ');
  return Printable(message);
}

void Check(OrtStatus* status) {
  if (const auto failure = Failure(status)) throw InternalError("ONNX Runtime failed: " + *failure);
}

void CheckLoad(OrtStatus* status) {
  if (const auto failure = Failure(status)) {
    throw Error(
        Reason::kLoadFailed, Format("ONNX Runtime {} cannot load the model: {}", RuntimeVersion(), *failure),
        "Keep any external data beside the model. Custom operators and newer opsets cannot be verified.");
  }
}

// Calls a function whose last argument receives a new object.
template <typename T, typename Create, typename... Args>
Owned<T> Make(void (*release)(T*), Create create, Args... args) {
  T* object = nullptr;
  Check(create(args..., &object));
  return {object, release};
}

std::vector<int64_t> ShapeOf(const OrtTensorTypeAndShapeInfo& info) {
  size_t rank = 0;
  Check(Api().GetDimensionsCount(&info, &rank));
  std::vector<int64_t> shape(rank);
  Check(Api().GetDimensions(&info, shape.data(), rank));
  return shape;
}

Owned<OrtTensorTypeAndShapeInfo> InfoOf(const OrtValue* value) {
  return Make(Api().ReleaseTensorTypeAndShapeInfo, Api().GetTensorTypeAndShape, value);
}

template <typename T>
T* DataOf(const OrtValue* value) {
  void* data = nullptr;
  Check(Api().GetTensorMutableData(const_cast<OrtValue*>(value), &data));
  return static_cast<T*>(data);
}

Owned<OrtValue> ToValue(const Tensor& tensor) {
  OrtAllocator* allocator = nullptr;
  Check(Api().GetAllocatorWithDefaultOptions(&allocator));
  Owned<OrtValue> value =
      Make(Api().ReleaseValue, Api().CreateTensorAsOrtValue, allocator, tensor.shape().data(),
           tensor.shape().size(), static_cast<ONNXTensorElementDataType>(tensor.dtype()));
  tensor.bytes()->Read(0, {DataOf<std::byte>(value.get()), static_cast<size_t>(tensor.bytes()->size())});
  return value;
}

std::optional<Tensor> ToTensor(const OrtValue* value) {
  int is_tensor = 0;
  Check(Api().IsTensor(value, &is_tensor));
  if (!is_tensor) return std::nullopt;
  const auto info = InfoOf(value);
  ONNXTensorElementDataType type{};
  Check(Api().GetTensorElementType(info.get(), &type));
  const DType dtype = DTypeNumbered(type);
  if (dtype == DType::kUndefined) return std::nullopt;
  const std::vector<int64_t> shape = ShapeOf(*info);
  const char* data = DataOf<char>(value);
  return Tensor(dtype, shape, MemoryBytes({data, data + ByteSize(dtype, shape)}));
}

struct FilterKernel {
  const Filter* filter;
  int64_t index = 0;

  void Compute(OrtKernelContext* context) const {
    const OrtValue* input = nullptr;
    Check(Api().KernelContext_GetInput(context, 0, &input));
    const std::vector<int64_t> shape = ShapeOf(*InfoOf(input));
    OrtValue* output = nullptr;
    Check(Api().KernelContext_GetOutput(context, 0, shape.data(), shape.size(), &output));
    const std::span numbers(DataOf<float>(output), ByteSize(DType::kFloat32, shape) / sizeof(float));
    std::copy_n(DataOf<float>(input), numbers.size(), numbers.begin());
    (*filter)(index, numbers);
  }
};

struct FilterOp : OrtCustomOp {
  FilterOp() : OrtCustomOp{} {
    version = 16;  // The first whose kernels return a status. The later fields are then not read.
    GetName = [](const OrtCustomOp*) { return kFilterOp; };
    GetExecutionProviderType = [](const OrtCustomOp*) -> const char* { return nullptr; };
    GetInputTypeCount = GetOutputTypeCount = [](const OrtCustomOp*) { return size_t{1}; };
    GetInputType =
        GetOutputType = [](const OrtCustomOp*, size_t) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; };
    GetInputCharacteristic =
        GetOutputCharacteristic = [](const OrtCustomOp*, size_t) { return INPUT_OUTPUT_REQUIRED; };
    GetInputMemoryType = [](const OrtCustomOp*, size_t) { return OrtMemTypeDefault; };
    CreateKernelV2 = [](const OrtCustomOp* op, const OrtApi* api, const OrtKernelInfo* info, void** result) {
      auto kernel = std::make_unique<FilterKernel>(&static_cast<const FilterOp*>(op)->filter);
      OrtStatus* status = api->KernelInfoGetAttribute_int64(info, kFilterIndex, &kernel->index);
      if (!status) *result = kernel.release();
      return status;
    };
    KernelComputeV2 = [](void* kernel, OrtKernelContext* context) -> OrtStatus* {
      try {
        static_cast<FilterKernel*>(kernel)->Compute(context);
        return nullptr;
      } catch (const std::exception& error) {
        return Api().CreateStatus(ORT_FAIL, error.what());
      }
    };
    KernelDestroy = [](void* kernel) { delete static_cast<FilterKernel*>(kernel); };
  }

  Filter filter;
};

}  // namespace

// In the order in which they depend on each other.
struct Session::State {
  State() { Check(Api().DisableTelemetryEvents(environment.get())); }

  Owned<OrtEnv> environment = Make(Api().ReleaseEnv, Api().CreateEnv, ORT_LOGGING_LEVEL_FATAL, "p2o");
  FilterOp op;
  Owned<OrtCustomOpDomain> domain =
      Make(Api().ReleaseCustomOpDomain, Api().CreateCustomOpDomain, kFilterDomain);
  Owned<OrtSessionOptions> options = Make(Api().ReleaseSessionOptions, Api().CreateSessionOptions);
  Owned<OrtSession> session{nullptr, Api().ReleaseSession};
};

Session::Session(const std::filesystem::path& file) : state_(std::make_unique<State>()) {
  CheckLoad(Api().CreateSession(state_->environment.get(), file.c_str(), state_->options.get(),
                                std::out_ptr(state_->session)));
}

Session::Session(const std::string& model, const std::filesystem::path& folder, Filter filter)
    : state_(std::make_unique<State>()) {
  OrtSessionOptions* options = state_->options.get();
  state_->op.filter = std::move(filter);
  Check(Api().CustomOpDomain_Add(state_->domain.get(), &state_->op));
  Check(Api().AddCustomOpDomain(options, state_->domain.get()));
  Check(Api().SetSessionGraphOptimizationLevel(options, ORT_DISABLE_ALL));
  Check(Api().AddSessionConfigEntry(options, "session.model_external_initializers_file_folder_path",
                                    folder.c_str()));
  CheckLoad(Api().CreateSessionFromArray(state_->environment.get(), model.data(), model.size(), options,
                                         std::out_ptr(state_->session)));
}

Session::~Session() = default;

std::vector<std::optional<Tensor>> Session::Run(const std::map<std::string, Tensor>& inputs,
                                                std::span<const std::string> outputs) {
  std::vector<Owned<OrtValue>> owned;
  std::vector<const char*> input_names;
  std::vector<const OrtValue*> input_values;
  for (const auto& [name, tensor] : inputs) {
    input_names.push_back(name.c_str());
    input_values.push_back(owned.emplace_back(ToValue(tensor)).get());
  }
  std::vector<const char*> output_names(outputs.size());
  std::ranges::transform(outputs, output_names.begin(), &std::string::c_str);
  std::vector<OrtValue*> output_values(outputs.size());
  OrtStatus* status = Api().Run(state_->session.get(), nullptr, input_names.data(), input_values.data(),
                                inputs.size(), output_names.data(), outputs.size(), output_values.data());
  for (OrtValue* value : output_values) owned.emplace_back(value, Api().ReleaseValue);
  if (const auto failure = Failure(status)) {
    throw Error(Reason::kRunFailed, "ONNX Runtime cannot run the model: " + *failure,
                "Check that the recorded inputs have the shapes that the model takes.");
  }
  std::vector<std::optional<Tensor>> results(outputs.size());
  std::ranges::transform(output_values, results.begin(), ToTensor);
  return results;
}

std::string RuntimeVersion() { return Library().GetVersionString(); }

}  // namespace p2o::verify
