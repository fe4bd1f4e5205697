#include "optimizer/passes/objects/memory_handlers.h"

#include <utility>

#include "layout/metadata/method.h"

namespace bromo::optimizer {
namespace {

enum class Finally : bool { kIgnored, kCounts };

bool names_supertype_of_out_of_memory(std::string_view name) {
  return name == "java/lang/OutOfMemoryError" || name == "java/lang/VirtualMachineError" ||
         name == "java/lang/Error" || name == "java/lang/Throwable";
}

// The method is null if there is no handler.
std::pair<const Method*, Bci> find_handler(const FrameState* scope, Finally finally) {
  for (; scope != nullptr && scope->method->bytecode != nullptr; scope = scope->caller) {
    const Method& method = *scope->method;
    for (const classfile::ExceptionHandler entry : method.code().handlers) {
      if (!entry.covers(scope->bci)) continue;
      if (entry.catch_type == 0
              ? finally == Finally::kCounts
              : names_supertype_of_out_of_memory(method.pool().class_name(entry.catch_type))) {
        return {&method, entry.handler};
      }
    }
  }
  return {};
}

}  // namespace

bool leaves_memory_handler(const FrameState* from, const FrameState* to) {
  const auto handler = find_handler(from, Finally::kIgnored);
  return handler.first != nullptr && handler != find_handler(to, Finally::kIgnored);
}

bool has_memory_handler(const FrameState* state) {
  return find_handler(state, Finally::kCounts).first != nullptr;
}

}  // namespace bromo::optimizer
