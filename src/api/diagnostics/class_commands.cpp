// The commands that list the classes and their loaders.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "api/diagnostics/loader_census.h"
#include "api/diagnostics/tables.h"
#include "base/printable.h"
#include "layout/metadata/method.h"
#include "linker/loaders/loaders.h"
#include "linker/tables/linkage.h"

namespace bromo::diagnostics {
namespace {

Throws<std::string> loader_statistics(Thread& /*thread*/, const Arguments& /*arguments*/) {
  const std::vector<LoaderEntry> loaders = take_loader_census();
  std::string text = format("{:20}{:20}{:19}{:>7}{:>10}{:>10}  Type\n", "ClassLoader", "Parent",
                            "CLD*", "Classes", "ChunkSz", "BlockSz");
  size_t classes = 0;
  size_t total_bytes = 0;
  size_t used_bytes = 0;
  for (const LoaderEntry& loader : loaders) {
    text += format("{:#018x}  {:#018x}  {:#018x} {:7} {:9} {:9}  {}\n", loader.object,
                   loaders[loader.parent].object, loader.record, loader.classes.size(),
                   loader.total_bytes(), loader.used_bytes(),
                   loader.object == 0 ? "<boot class loader>" : loader.type);
    classes += loader.classes.size();
    total_bytes += loader.total_bytes();
    used_bytes += loader.used_bytes();
  }
  return text + format(
                    "Total = {:<50} {:7} {:9} {:9}\nChunkSz: the metadata that a loader has "
                    "taken\nBlockSz: the part of that which is in use\n",
                    loaders.size(), classes, total_bytes, used_bytes);
}

// The indentation of a tree stops growing here, so that its text grows no faster than the tree.
constexpr size_t kDeepestIndent = 600;

Throws<std::string> loader_tree(Thread& /*thread*/, const Arguments& arguments) {
  const std::vector<LoaderEntry> loaders = take_loader_census();
  const bool shows_classes = arguments.is_set("show-classes");
  const bool is_verbose = arguments.is_set("verbose");
  const bool folds = arguments.is_set("fold") && !shows_classes && !is_verbose;
  std::vector<bool> is_parent(loaders.size());
  for (const LoaderEntry& loader : loaders) is_parent[loader.parent] = true;

  std::vector<std::vector<size_t>> children(loaders.size());
  std::vector<size_t> folded(loaders.size());
  std::map<std::tuple<size_t, std::string_view, std::string_view>, size_t> first_alike;
  for (size_t index = 1; index < loaders.size(); ++index) {
    const LoaderEntry& loader = loaders[index];
    const size_t first =
        folds && !is_parent[index]
            ? first_alike.try_emplace({loader.parent, loader.name, loader.type}, index)
                  .first->second
            : index;
    if (first == index)
      children[loader.parent].push_back(index);
    else
      ++folded[first];
  }

  struct Branch {
    size_t index;
    std::string indent;
    bool is_last;
  };
  std::string text;
  for (std::vector<Branch> pending{{0, "", true}}; !pending.empty();) {
    const Branch branch = std::move(pending.back());
    pending.pop_back();
    const LoaderEntry& loader = loaders[branch.index];
    if (branch.index != 0) text += branch.indent + "|\n";
    text += format("{}+-- {}{}{}\n", branch.indent,
                   loader.name.empty() ? "" : format("\"{}\", ", loader.name), loader.type,
                   folded[branch.index] == 0 ? "" : format(" (+ {} more)", folded[branch.index]));
    std::string indent = branch.indent;
    if (indent.size() < kDeepestIndent) indent += branch.is_last ? "      " : "|     ";
    if (is_verbose)
      text += format("{}  Object: {:#018x}, metadata: {} bytes\n", indent, loader.object,
                     loader.total_bytes());
    if (shows_classes) {
      for (const std::string& name : loader.classes) text += format("{}  {}\n", indent, name);
      text += format("{}  ({} classes)\n", indent, loader.classes.size());
    }
    const std::vector<size_t>& own = children[branch.index];
    for (auto child = own.rbegin(); child != own.rend(); ++child)
      pending.push_back({*child, indent, child == own.rbegin()});
  }
  return text;
}

// These commands keep classes from `for_each_class`, which is safe until the next safepoint.
std::vector<const Class*> named_classes() {
  std::vector<const Class*> classes;
  linker::for_each_class([&](const Class& type) {
    const bool is_dying = !type.loader->is_boot() && linker::loader_object(*type.loader).is_null();
    if (!type.is_array() && !type.is_primitive() && !is_dying) classes.push_back(&type);
  });
  return classes;
}

std::string name_with_loader(const Class& type) {
  const std::string name = printable(type.external_name());
  return type.loader->is_boot() ? name + "/null"
                                : format("{}/{:#018x}", name, address_of(type.loader.get()));
}

std::string describe_interfaces(const Class& type, std::string_view indent) {
  std::string text;
  for (const Class* interface : type.interfaces) {
    text += format("{}implements {} (declared intf)\n", indent, name_with_loader(*interface));
  }
  for (const Class* interface : type.linkage->all_interfaces) {
    if (std::ranges::any_of(type.interfaces,
                            [&](const Class* direct) { return direct == interface; }))
      continue;
    text += format("{}implements {} (inherited intf)\n", indent, name_with_loader(*interface));
  }
  return text;
}

Throws<std::string> class_tree(Thread& thread, const Arguments& arguments) {
  const std::string wanted = arguments.text("classname");
  const auto is_wanted = [&](const Class* type) { return type->external_name() == wanted; };
  std::unordered_map<const Class*, std::vector<const Class*>> subclasses;  // Null's is Object.
  std::vector<const Class*> matches;
  for (const Class* type : named_classes()) {
    subclasses[type->super].push_back(type);
    if (is_wanted(type)) matches.push_back(type);
  }
  if (!wanted.empty() && matches.empty())
    return thread.raise(Error::kIllegalArgument, "No class named '{}' is loaded.", wanted);
  const auto is_shown = [&](const Class& type) {
    return wanted.empty() || std::ranges::any_of(matches, [&](const Class* match) {
             return match->is_subtype_of(type) ? match == &type || !type.is_interface()
                                               : arguments.is_set("-s") && !match->is_interface() &&
                                                     type.is_subtype_of(*match);
           });
  };

  std::string text;
  for (std::vector<std::pair<const Class*, std::string>> pending{{subclasses[nullptr].front(), ""}};
       !pending.empty();) {
    const auto [type, indent] = std::move(pending.back());
    pending.pop_back();
    if (!is_shown(*type)) continue;
    text += format("{}{}{}\n", indent.empty() ? "" : indent.substr(0, indent.size() - 2) + "--",
                   name_with_loader(*type), type->is_interface() ? " (intf)" : "");
    if (arguments.is_set("-i")) text += describe_interfaces(*type, indent);
    for (const Class* subclass : subclasses[type])
      pending.emplace_back(subclass, indent.size() < kDeepestIndent ? indent + "|  " : indent);
  }
  return text;
}

const char* name_of(ClassState state) {
  switch (state) {
    case ClassState::kLoaded: return "loaded";
    case ClassState::kLinked: return "linked";
    case ClassState::kInitializing: return "being_initialized";
    case ClassState::kFailed: return "initialization_error";
    case ClassState::kInitialized: return "fully_initialized";
  }
  BROMO_UNREACHABLE();
}

std::string describe_members(const Class& type) {
  std::string text = format(" - loader: {}\n - instance size: {}\n",
                            printable(linker::describe_loader(*type.loader)), type.instance_size());
  for (const Field& field : type.fields) {
    text +=
        format(" - {}field {} {} @{}\n", field.is_static() ? "static " : "",
               printable(field.name->text()), printable(field.descriptor->text()), field.offset);
  }
  for (const Method& method : type.methods)
    text += format(" - method {}\n", printable(method.full_name()));
  return text;
}

Throws<std::string> class_list(Thread& /*thread*/, const Arguments& arguments) {
  std::string text =
      format("{:20}{:>5}  {:22}{:7}ClassName\n", "KlassAddr", "Size", "State", "Flags");
  for (const Class* type : named_classes()) {
    const std::string flags =
        format("{}{}", type->has_finalizer ? "F" : "", type->is_redefined ? "R" : "");
    text += format("{:#018x}  {:5}  {:22}{:7}{}\n", address_of(type),
                   Class::bytes_for(type->vtable_length) / sizeof(Address),
                   name_of(load_acquire(type->state)), flags, printable(type->external_name()));
    if (arguments.is_set("-verbose")) text += describe_members(*type);
  }
  return text;
}

constexpr Parameter kListParameters[] = {
    switch_parameter("-verbose", "Add each class's loader, fields and methods")};
constexpr Parameter kHierarchyParameters[] = {
    switch_parameter("-i", "Add each class's interfaces"),
    switch_parameter("-s", "Add the subclasses of the named class"),
    argument("classname", "Print only this class and its superclasses",
             Parameter::Form::kOptionalArgument)};
constexpr Parameter kLoaderParameters[] = {
    switch_parameter("show-classes", "List each loader's classes"),
    switch_parameter("verbose", "Add each loader's address and size"),
    {"fold", "Give one line to siblings of the same name and class", Parameter::Type::kBoolean,
     Parameter::Form::kOption, "true"}};

constexpr const char* kByClasses = "Medium: depends on the number of classes.";

constexpr Command kCommands[] = {
    {"VM.class_hierarchy", "Print the classes as a tree of subclasses.", kByClasses, class_tree,
     kHierarchyParameters},
    {"VM.classes", "List the classes; F has a finalizer, and R has been redefined.", kByClasses,
     class_list, kListParameters},
    {"VM.classloader_stats", "Count the classes and the metadata of each loader.", kByClasses,
     loader_statistics},
    {"VM.classloaders", "Print the class loaders as a tree.", kByClasses, loader_tree,
     kLoaderParameters},
};

}  // namespace

std::span<const Command> class_commands() { return kCommands; }

}  // namespace bromo::diagnostics
