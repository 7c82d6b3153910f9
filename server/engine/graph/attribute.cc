#include "engine/graph/attribute.h"

namespace p2o {

Attribute::Attribute(std::string_view key, Data data) : name(key), value(std::move(data)) {}
Attribute::Attribute(std::string_view key, std::initializer_list<int64_t> numbers)
    : name(key), value(std::vector<int64_t>(numbers)) {}
Attribute::Attribute(const Attribute&) = default;
Attribute::Attribute(Attribute&&) noexcept = default;
Attribute& Attribute::operator=(const Attribute&) = default;
Attribute& Attribute::operator=(Attribute&&) noexcept = default;
Attribute::~Attribute() = default;

}  // namespace p2o
