// Digests of all that the library's generators of class files read. Each function returns nullopt
// if the class cannot be cached, and reaches no safepoint.
#pragma once

#include <optional>

#include "layout/objects/object.h"

namespace bromo::cache {

std::optional<uint64_t> digest_concatenation(Ref recipe);
// `interfaces` is an array of their mirrors.
std::optional<uint64_t> digest_proxy(Ref class_name, Ref interfaces, int32_t access);
std::optional<uint64_t> digest_type_switch(Ref class_description, Ref recipe);

}  // namespace bromo::cache
