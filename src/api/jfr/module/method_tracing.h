// Choosing the methods for jdk.MethodTrace and jdk.MethodTiming. The library adds the code.
#pragma once

#include <string>
#include <vector>

#include "threads/recorder_hooks.h"

namespace bromo::jfr {

// An empty text matches anything.
struct MethodFilter {
  std::string class_name;
  std::string method_name;
  std::string annotation;  // A descriptor. It may be on the method or on its class.
  int32_t modification;    // The library's bits.
};

// Returns the ids of the loaded classes that are traced now.
Throws<std::vector<int64_t>> set_method_filters(Thread& thread, std::vector<MethodFilter> filters);

void instrument_traced_methods(Thread& thread, Instrumentation& instrumentation);
// Once a class exists that got its id while it was instrumented.
void publish_traced_methods(Thread& thread, const Class& type, uint64_t id);

void forget_traced_class(uint64_t id);
std::vector<int64_t> take_unloaded_traced_classes();

}  // namespace bromo::jfr
