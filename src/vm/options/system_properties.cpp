#include "vm/options/system_properties.h"

#include <algorithm>
#include <cstdlib>

#include "base/format.h"
#include "base/options/flags.h"
#include "base/version.h"

namespace bromo::vm {
namespace {

constexpr const char* kBootLibraryPath = "sun.boot.library.path";
constexpr const char* kDirectMemoryLimit = "sun.nio.MaxDirectMemorySize";

}  // namespace

void add_default_properties(Options& options) {
  std::string library_path = "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib";
  if (const char* inherited = std::getenv("LD_LIBRARY_PATH")) {
    library_path = format("{}:{}", inherited, library_path);
  }
  options.properties = {
      {"java.home", options.java_home},
      {kBootLibraryPath, options.java_home + "/lib"},
      {"java.library.path", library_path},
      {"java.class.path", ""},
  };
}

void add_fixed_properties(Options& options, std::string_view library_version) {
  constexpr const char* kModeNames[] = {"mixed mode", "interpreted mode", "compiled mode"};
  options.properties.insert(
      options.properties.end(),
      {{"java.vm.name", kVmName},
       {"java.vm.vendor", "Bromo"},
       {"java.vm.version", format("{}-bromo-{}", library_version, kVmVersion)},
       {"java.vm.info", kModeNames[raw(options.mode)]},
       {"java.vm.compressedOopsMode", options.scales_references ? "Zero based" : "32-bit"},
       {"java.vm.specification.name", "Java Virtual Machine Specification"},
       {"java.vm.specification.vendor", "Oracle Corporation"},
       {"java.vm.specification.version", "25"},
       {"jdk.debug", "release"}});
  if (options.mode != ExecutionMode::kInterpretOnly) {
    options.properties.emplace_back("sun.management.compiler", "Bromo 64-Bit Tiered Compilers");
  }
  if (options.management_server) {
    set_option_property(options, "jdk.module.addmods.", "jdk.management.agent");
  }
  if (flag_origin(*find_flag("MaxDirectMemorySize")) != FlagOrigin::kDefault) {  // Even if it is 0.
    options.properties.emplace_back(kDirectMemoryLimit,
                                    format("{}", options.max_direct_memory_bytes));
  }
  if (options.largest_cached_integer != 0) {
    options.properties.emplace_back("java.lang.Integer.IntegerCache.high",
                                    format("{}", options.largest_cached_integer));
  }
  std::string appended;
  for (const std::string& entry : options.boot_append_path) {
    appended += (appended.empty() ? "" : ":") + entry;
  }
  if (!appended.empty()) options.properties.emplace_back("jdk.boot.class.path.append", appended);
}

void set_option_property(Options& options, std::string_view key, std::string_view value) {
  if (!key.ends_with('.')) {
    options.properties.emplace_back(key, value);
    return;
  }
  const auto uses = std::count_if(options.properties.begin(), options.properties.end(),
                                  [&](const auto& entry) { return entry.first.starts_with(key); });
  options.properties.emplace_back(format("{}{}", key, uses), value);
}

Status set_user_property(Options& options, std::string_view key, std::string_view value) {
  // Running without the classes in these folders would fail later, and less clearly.
  if ((key == "java.ext.dirs" || key == "java.endorsed.dirs") && !value.empty() &&
      value != "\"\"") {
    return Status::error("-D{}={} is not supported. Use -classpath or --upgrade-module-path", key,
                         value);
  }
  if (key == kDirectMemoryLimit) return {};  // Only the flag sets this property.
  if (key == kBootLibraryPath) {
    // The JDK's own libraries are found there, so the path can only grow.
    for (auto& [name, path] : options.properties) {
      if (name == key) path += format(":{}", value);
    }
    return {};
  }
  options.properties.emplace_back(key, value);
  if (key.starts_with("com.sun.management")) options.management_server = true;
  return {};
}

}  // namespace bromo::vm
