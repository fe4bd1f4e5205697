#include "cache/snapshot/module_options.h"

#include <algorithm>

#include "base/options/options.h"
#include "base/text.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/boot_members.h"

namespace bromo::cache {
namespace {

using linker::BootClass;
using linker::BootMethod;

constinit BootClass archive_class{"jdk/internal/module/ArchivedBootLayer"};
BootMethod get_archive{archive_class, "get", "()Ljdk/internal/module/ArchivedBootLayer;"};
linker::BootField archived_layer{archive_class, "bootLayer"};

constinit BootClass bootstrap_class{"jdk/internal/module/ModuleBootstrap"};
BootMethod take_added_modules{bootstrap_class, "addModules", "()Ljava/util/Set;"};
BootMethod adjustments[] = {
    {bootstrap_class, "addExtraReads", "(Ljava/lang/ModuleLayer;)V"},
    {bootstrap_class, "addExtraExportsAndOpens", "(Ljava/lang/ModuleLayer;)V"},
    {bootstrap_class, "addEnableNativeAccess", "(Ljava/lang/ModuleLayer;)V"}};

constexpr std::string_view kModulePrefix = "jdk.module.";

// The starts of the names of the properties that have no say in resolution.
constexpr std::string_view kAdjustingProperties[] = {
    "addexports.", "addopens.", "addreads.", "enable.native.access.", "illegal.native.access"};

bool is_in_boot_layer(std::string_view name) {
  bool is_found = false;
  linker::for_each_module([&](const Module& module) {
    is_found = is_found || (module.is_named() && module.name->text() == name);
  });
  return is_found;
}

}  // namespace

// The snapshot's layer is the closure of the default roots, so a further root from within it adds
// nothing. A main module replaces the default roots, unless they are asked for as well.
bool module_options_keep_boot_layer() {
  bool has_main_module = false;
  bool adds_default_roots = false;
  for (const auto& [key, value] : options().properties) {
    std::string_view name = key;
    if (!consume(name, kModulePrefix)) continue;
    if (name == "main") {
      has_main_module = true;
      if (!is_in_boot_layer(value)) return false;
    } else if (name.starts_with("addmods.")) {
      for (const std::string_view root : split(value, ',')) {
        adds_default_roots |= root == "ALL-DEFAULT";
        if (root != "ALL-DEFAULT" && !is_in_boot_layer(root)) return false;
      }
    } else if (std::ranges::none_of(kAdjustingProperties, [&](std::string_view start) {
                 return name.starts_with(start);
               })) {
      return false;
    }
  }
  return !has_main_module || adds_default_roots;
}

// Each of the library's methods also removes its properties, which a program must not see.
Throws<void> apply_module_options(Thread& thread) {
  if (std::ranges::none_of(options().properties, [](const auto& property) {
        return property.first.starts_with(kModulePrefix);
      })) {
    return {};
  }
  const auto archive = get_archive.call(thread);
  if (!archive || !take_added_modules.call(thread)) return thread.thrown();
  const Handle layer = archived_layer.get(thread, archive->as_handle());
  for (BootMethod& adjust : adjustments) {
    if (!adjust.call(thread, {layer})) return thread.thrown();
  }
  return {};
}

}  // namespace bromo::cache
