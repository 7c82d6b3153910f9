#include "engine/base/wire_reader.h"

#include <array>
#include <bit>
#include <cstring>

namespace p2o {
namespace {

static_assert(std::endian::native == std::endian::little, "Paddle's and ONNX's numbers are read in place");

template <typename T>
T Load(std::string_view bytes) {
  std::array<char, sizeof(T)> raw{};
  bytes.copy(raw.data(), raw.size());
  return std::bit_cast<T>(raw);
}

template <typename T>
void AppendFixed(std::string_view bytes, std::vector<double>& out) {
  if (bytes.size() % sizeof(T) != 0) throw WireError();
  for (; !bytes.empty(); bytes.remove_prefix(sizeof(T))) out.push_back(Load<T>(bytes));
}

}  // namespace

bool WireReader::Next() {
  if (rest_.empty()) return false;
  const uint64_t tag = TakeVarint();
  field_ = tag >> 3;
  type_ = static_cast<WireType>(tag & 7);
  payload_ = {};
  if (field_ == 0) throw WireError();
  switch (type_) {
    case WireType::kVarint:
      varint_ = TakeVarint();
      return true;
    case WireType::kFixed64:
      payload_ = Take(8);
      return true;
    case WireType::kBytes:
      payload_ = Take(TakeVarint());
      return true;
    case WireType::kFixed32:
      payload_ = Take(4);
      return true;
  }
  throw WireError();
}

int64_t WireReader::Int() const {
  if (type_ != WireType::kVarint) throw WireError();
  return static_cast<int64_t>(varint_);
}

uint32_t WireReader::Fixed32() const {
  if (type_ != WireType::kFixed32) throw WireError();
  return Load<uint32_t>(payload_);
}

double WireReader::Real() const {
  if (type_ == WireType::kFixed32) return Load<float>(payload_);
  if (type_ == WireType::kFixed64) return Load<double>(payload_);
  throw WireError();
}

std::string_view WireReader::Bytes() const {
  if (type_ != WireType::kBytes) throw WireError();
  return payload_;
}

void WireReader::AppendInts(std::vector<int64_t>& out) const {
  if (type_ == WireType::kVarint) {
    out.push_back(Int());
    return;
  }
  for (WireReader packed = Message(); !packed.rest_.empty();) {
    out.push_back(static_cast<int64_t>(packed.TakeVarint()));
  }
}

void WireReader::AppendFloats(std::vector<double>& out) const { AppendFixed<float>(payload_, out); }

void WireReader::AppendDoubles(std::vector<double>& out) const { AppendFixed<double>(payload_, out); }

uint64_t WireReader::TakeVarint() {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(Take(1).front());
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  throw WireError();
}

std::string_view WireReader::Take(uint64_t count) {
  if (count > rest_.size()) throw WireError();
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

}  // namespace p2o
