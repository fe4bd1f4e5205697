#include "api/profiler/call_tree.h"

#include <algorithm>

#include "base/os/native_symbols.h"
#include "base/printable.h"
#include "heapwalk/objects/values.h"
#include "linker/loading/unloading.h"
#include "pages/pages.h"

namespace bromo::profiler {
namespace {

constexpr auto kRoot = pages::StackTree::kRoot;

// The text has no control characters.
std::string quoted(std::string_view text) {
  std::string json = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') json += '\\';
    json += byte;
  }
  return json + '"';
}

}  // namespace

CallTree::NameIndex CallTree::name_of(const Method& method) {
  NameIndex& name = method_names_[Link{&method}.bits()];
  if (name == NameIndex{})
    name = stacks_.intern(format("{}.{}", method.holder->external_name(), method.name->text()));
  return name;
}

uint64_t& CallTree::weight_of(NodeIndex node) {
  own_weights_.resize(stacks_.nodes().size());
  return own_weights_[raw(node)];
}

void CallTree::add(const sampler::Sample& sample) {
  const uint64_t unloaded = linker::unloaded_class_count();
  if (std::exchange(unloaded_classes_, unloaded) != unloaded) method_names_.clear();
  if (sample.is_stale()) return add_lost(sample.weight);

  NodeIndex node = kRoot;
  if (sample.thread_name[0] != 0)
    node = stacks_.child_of(node, format("[{}]", +sample.thread_name));
  if (sample.stack.is_cut) node = stacks_.child_of(node, "[older frames missing]");
  for (uint32_t i = sample.stack.frame_count; i-- > 0;)
    node = stacks_.child_of(node, name_of(*sample.stack.frames()[i].method));
  if (sample.allocated != nullptr) {
    node = stacks_.child_of(node, "new " + heapwalk::type_name(*sample.allocated));
  }
  (sample.native_pc != 0 ? native_leaves_[{sample.native_pc, node}] : weight_of(node)) +=
      sample.weight;
}

void CallTree::add_lost(uint64_t weight) {
  if (weight != 0) weight_of(stacks_.child_of(kRoot, "[lost samples]")) += weight;
}

void CallTree::name_native_leaves() {
  Address named_pc = 0;
  NameIndex name{};
  for (const auto& [place, weight] : std::exchange(native_leaves_, {})) {
    const auto [pc, parent] = place;
    if (std::exchange(named_pc, pc) != pc)
      name = stacks_.intern(format("[{}]", native_function_name(pc)));
    weight_of(stacks_.child_of(parent, name)) += weight;
  }
}

std::string CallTree::to_collapsed_stacks() {
  name_native_leaves();
  std::vector<std::string> lines;
  for (size_t index = 0; index < own_weights_.size(); ++index) {
    if (own_weights_[index] == 0) continue;
    std::vector<NameIndex> stack{stacks_[NodeIndex(index)].name};
    for (NodeIndex node = stacks_[NodeIndex(index)].parent; node != kRoot;
         node = stacks_[node].parent) {
      stack.push_back(stacks_[node].name);
    }
    std::string& line = lines.emplace_back();
    for (size_t i = stack.size(); i-- > 0;) line += stacks_[stack[i]] + (i == 0 ? ' ' : ';');
    line += format("{}\n", own_weights_[index]);
  }
  std::ranges::sort(lines);
  std::string text;
  for (const std::string& line : lines) text += line;
  return text;
}

std::string CallTree::to_flame_graph(std::string_view title, std::string_view unit) {
  name_native_leaves();
  std::string json =
      format(R"({{"title":{},"unit":{},"names":[)", quoted(printable(title)), quoted(unit));
  for (const std::string& name : stacks_.names()) json += quoted(name) + ',';
  json.back() = ']';
  json += R"(,"nodes":[)";
  for (const auto [parent, name] : stacks_.nodes())
    json += format("[{},{}],", raw(parent), raw(name));
  json.back() = ']';
  json += R"(,"weights":[)";
  for (const uint64_t weight : own_weights_) json += format("{},", weight);
  json.back() = ']';
  return pages::fill(pages::kProfile, json + '}');
}

}  // namespace bromo::profiler
