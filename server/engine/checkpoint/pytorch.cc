#include "engine/checkpoint/pytorch.h"

#include "engine/checkpoint/pickle_writer.h"
#include "engine/checkpoint/stored_zip.h"

namespace p2o::checkpoint {
namespace {

Shape Strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (auto axis = std::ssize(shape) - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * std::max<int64_t>(shape[axis], 1);
  return strides;
}

// The arguments are the storage, an offset in it, the shape, the strides, requires_grad and the hooks.
void WriteTensor(const Entry& entry, const std::string& key, PickleWriter& out) {
  using enum Opcode;
  out.Global("torch._utils", "_rebuild_tensor_v2").Op(kMark);
  out.Op(kMark).Text("storage").Global("torch", entry.type->torch_storage).Text(key).Text("cpu");
  out.Integer(entry.bytes->size() / entry.type->bytes).Op(kTuple).Op(kBinPersId);
  out.Integer(0).Tuple(entry.shape).Tuple(Strides(entry.shape)).Op(kNewFalse);
  out.Global("collections", "OrderedDict").Op(kEmptyTuple).Op(kReduce).Op(kTuple).Op(kReduce);
}

}  // namespace

Pieces WritePyTorch(std::span<const Entry> entries, const std::stop_token& stop) {
  RequireTypes(entries, "a PyTorch file",
               [](const ElementType& type) { return !type.torch_storage.empty(); });
  std::vector<ZipMember> members = {{"archive/data.pkl"}};
  PickleWriter out(2);
  out.Op(Opcode::kEmptyDict).Op(Opcode::kMark);
  for (const Entry& entry : entries) {
    const std::string key = std::to_string(members.size() - 1);
    WriteTensor(entry, key, out.Text(entry.name));
    members.push_back({"archive/data/" + key, entry.bytes});
  }
  members.front().bytes = JoinedBytes(out.Op(Opcode::kSetItems).Finish());
  members.push_back({"archive/byteorder", MemoryBytes("little")});
  members.push_back({"archive/version", MemoryBytes("3\n")});
  return StoredZip(members, stop);
}

}  // namespace p2o::checkpoint
