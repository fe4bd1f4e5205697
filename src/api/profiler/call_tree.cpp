#include "api/profiler/call_tree.h"

#include <algorithm>

#include "base/os/native_symbols.h"
#include "base/printable.h"
#include "heapwalk/values.h"
#include "linker/loading/unloading.h"

namespace bromo::profiler {
namespace {

constexpr std::string_view kPage =
#include "api/profiler/flame_graph.html.inc"
    ;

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

// A semicolon would split the frame in two for whatever reads collapsed stacks.
CallTree::NameIndex CallTree::intern(std::string_view name) {
  std::string text = printable(name);
  std::ranges::replace(text, ';', ',');
  const auto [entry, is_new] = name_indices_.try_emplace(text, names_.size());
  if (is_new) names_.push_back(std::move(text));
  return entry->second;
}

CallTree::NameIndex CallTree::name_of(const Method& method) {
  NameIndex& name = method_names_[Link{&method}.bits()];
  if (name == 0)
    name = intern(format("{}.{}", method.holder->external_name(), method.name->text()));
  return name;
}

CallTree::NodeIndex CallTree::child_of(NodeIndex parent, NameIndex name) {
  const auto [entry, is_new] = children_.try_emplace(std::pair{parent, name}, nodes_.size());
  if (is_new) nodes_.push_back({parent, name, 0});
  return entry->second;
}

void CallTree::add(const Sample& sample) {
  const uint64_t unloaded = linker::unloaded_class_count();
  if (std::exchange(unloaded_classes_, unloaded) != unloaded) method_names_.clear();
  if (sample.has_unloadable && sample.unloaded_classes != unloaded) return add_lost(sample.weight);

  NodeIndex node = kRoot;
  if (sample.root[0] != 0) node = child_of(node, intern(format("[{}]", +sample.root)));
  if (sample.is_cut) node = child_of(node, intern("[older frames missing]"));
  for (uint32_t i = sample.frame_count; i-- > 0;) node = child_of(node, name_of(*sample.frames[i]));
  if (sample.allocated != nullptr) {
    node = child_of(node, intern("new " + heapwalk::type_name(*sample.allocated)));
  }
  (sample.native_pc != 0 ? native_leaves_[{sample.native_pc, node}] : nodes_[node].own_weight) +=
      sample.weight;
}

void CallTree::add_lost(uint64_t weight) {
  if (weight != 0) nodes_[child_of(kRoot, intern("[lost samples]"))].own_weight += weight;
}

void CallTree::name_native_leaves() {
  Address named_pc = 0;
  NameIndex name = 0;
  for (const auto& [place, weight] : std::exchange(native_leaves_, {})) {
    const auto [pc, parent] = place;
    if (std::exchange(named_pc, pc) != pc) name = intern(format("[{}]", native_function_name(pc)));
    nodes_[child_of(parent, name)].own_weight += weight;
  }
}

std::string CallTree::to_collapsed_stacks() {
  name_native_leaves();
  std::vector<std::string> lines;
  for (const Node& leaf : nodes_) {
    if (leaf.own_weight == 0) continue;
    std::vector<NameIndex> stack{leaf.name};
    for (NodeIndex node = leaf.parent; node != kRoot; node = nodes_[node].parent) {
      stack.push_back(nodes_[node].name);
    }
    std::string& line = lines.emplace_back();
    for (size_t i = stack.size(); i-- > 0;) line += names_[stack[i]] + (i == 0 ? ' ' : ';');
    line += format("{}\n", leaf.own_weight);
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
  for (const std::string& name : names_) json += quoted(name) + ',';
  json.back() = ']';
  json += R"(,"nodes":[)";
  for (const Node& node : nodes_)
    json += format("[{},{},{}],", node.parent, node.name, node.own_weight);
  json.back() = ']';
  return fill_page(kPage, json + '}');
}

}  // namespace bromo::profiler
