#include "inspect/recordings/stack_names.h"

#include <algorithm>

#include "base/format.h"
#include "inspect/analyses/class_names.h"

namespace bromo::inspect::jfr {
namespace {

template <typename Map, typename Make>
typename Map::mapped_type remembered(Map& map, typename Map::key_type key, Make make) {
  const auto [entry, is_new] = map.try_emplace(key);
  if (is_new) entry->second = make();
  return entry->second;
}

}  // namespace

std::string name_of_class(Value type) {
  const std::string name = type["name"].text();
  return name.empty() ? "?" : source_name(external_name(name));
}

std::optional<NameIndex> StackNames::method(Value method) {
  return remembered(methods_, method.identity(), [&]() -> std::optional<NameIndex> {
    if (!method) return tree_.intern("[unknown method]");
    if (method["hidden"].integer() != 0) return std::nullopt;
    return tree_.intern(format("{}.{}", name_of_class(method["type"]), method["name"].text()));
  });
}

StackIndex StackNames::stack(Value trace) {
  return remembered(stacks_, trace.identity(), [&] {
    std::vector<NameIndex> frames;  // Newest first.
    trace.for_each("frames", [&](Value frame) {
      if (const auto name = method(frame["method"])) frames.push_back(*name);
    });
    if (trace["truncated"].integer() != 0) frames.push_back(tree_.intern("[older frames missing]"));
    if (frames.empty()) frames.push_back(tree_.intern("[no stack]"));
    std::ranges::reverse(frames);
    StackIndex node = pages::StackTree::kRoot;
    for (const NameIndex frame : frames) node = tree_.child_of(node, frame);
    return node;
  });
}

StackIndex StackNames::stack(Value trace, const char* prefix, Value type) {
  const NameIndex leaf = remembered(classes_, {type.identity(), prefix}, [&] {
    return tree_.intern(format("{} {}", prefix, name_of_class(type)));
  });
  return tree_.child_of(stack(trace), leaf);
}

NameIndex StackNames::thread(Value thread) {
  return remembered(threads_, thread.identity(), [&] {
    std::string name = thread["javaName"].text();
    if (name.empty())
      name = thread["virtual"].integer() != 0 ? "virtual threads" : thread["osName"].text();
    return tree_.intern(name.empty() ? "unknown thread" : name);
  });
}

}  // namespace bromo::inspect::jfr
