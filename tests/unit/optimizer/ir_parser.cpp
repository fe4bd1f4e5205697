#include "unit/optimizer/ir_parser.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <optional>

#include "layout/metadata/metadata_arena.h"

namespace bromo::optimizer {
namespace {

// Metadata that only has to look right to the passes.
class FakeMetadata {
 public:
  FakeMetadata() : arena_{(static_cast<void>(reserve_address_space()), *MetadataArena::create())} {}

  Class& type(const std::string& name, const std::string& super_name = "Object") {
    if (const auto found = classes_.find(name); found != classes_.end()) return *found->second;
    Class& made = *at_address<Class>(allocate_block(Space::kClasses, sizeof(Class)));
    classes_[name] = &made;
    made.name = symbol(name);
    made.state = ClassState::kInitialized;
    made.fields_end = kFirstFieldOffset;
    made.secondary_supers = arena_.make<SecondarySuper>();
    if (name != "Object") {
      Class& super = type(super_name);
      std::copy(std::begin(super.display), std::end(super.display), made.display);
      made.super = &super;
      made.depth = super.depth + 1;
      made.fields_end = super.fields_end;
    }
    made.display[made.depth] = &made;
    if (name[0] == '[') {
      made.element_kind = kind_of_descriptor(name[1]);
      const bool holds_references = made.element_kind == ValueKind::kReference;
      made.kind = holds_references ? ClassKind::kReferenceArray : ClassKind::kPrimitiveArray;
      if (holds_references) made.component = &type(name.substr(2));
    }
    return made;
  }

  Field& field(const std::string& name, ValueKind kind) {
    Field*& made = fields_[name];
    if (made == nullptr) {
      Class& holder = type(name.substr(0, name.find('.')));
      constexpr size_t kMaxFields = 16;
      const size_t count = holder.fields.size();
      BROMO_CHECK(count < kMaxFields);
      Field* all = count != 0 ? holder.fields.data()
                              : static_cast<Field*>(arena_.allocate(kMaxFields * sizeof(Field)));
      holder.fields = std::span{all, count + 1};
      made = &all[count];
      made->holder = &holder;
      made->name = symbol(name.substr(name.find('.') + 1));
      made->kind = kind;
      made->offset = align_up(holder.fields_end, size_in_bytes(kind));
      holder.fields_end = made->offset + size_in_bytes(kind);
    }
    return *made;
  }

  Method& method(const std::string& name) {
    Method& made = *arena_.make<Method>();
    made.holder = &type(name.substr(0, name.find('.')));
    made.name = symbol(name.substr(name.find('.') + 1));
    return made;
  }

 private:
  const Symbol* symbol(const std::string& text) {
    auto* made = static_cast<Symbol*>(arena_.allocate(sizeof(Symbol) + text.size() + 1));
    made->set_text(text);
    return made;
  }

  MetadataArena& arena_;
  std::map<std::string, Class*> classes_;
  std::map<std::string, Field*> fields_;
};

template <typename Enum>
Enum parse_name(const std::string& word, size_t first, size_t last, const char* (*name_of)(Enum)) {
  for (size_t i = first; i <= last; ++i) {
    if (word == name_of(static_cast<Enum>(i))) return static_cast<Enum>(i);
  }
  fatal("unknown word '{}' in IR", word);
}

ValueKind parse_kind(const std::string& word) {
  return parse_name<ValueKind>(word, raw(ValueKind::kBoolean), raw(ValueKind::kReference), keyword);
}

Type parse_type(const std::string& word) { return parse_name<Type>(word, 0, UINT8_MAX, name); }

ValueKind kind_for(Type type) {
  constexpr ValueKind kKinds[] = {ValueKind::kVoid,  ValueKind::kInt,    ValueKind::kLong,
                                  ValueKind::kFloat, ValueKind::kDouble, ValueKind::kReference};
  return kKinds[raw(type)];
}

std::vector<std::string> split(std::string_view text, const char* separators) {
  std::vector<std::string> parts;
  for (size_t start = 0; (start = text.find_first_not_of(separators, start)) != text.npos;) {
    parts.emplace_back(text.substr(start, text.find_first_of(separators, start) - start));
    start += parts.back().size();
  }
  return parts;
}

class Parser {
 public:
  explicit Parser(Graph& graph) : graph_{graph} {}

  ParsedNames parse(std::string_view text) {
    const std::vector<std::string> lines = split(text, "\n");
    for (const std::string& line : lines) declare(words_of(line));
    for (const std::string& line : lines) {
      words_ = words_of(line);
      if (words_.empty() || words_[0] == "class") continue;
      if (words_[0].ends_with(':')) {
        block_ = blocks_.at(words_[0].substr(0, words_[0].size() - 1));
      } else {
        parse_node();
      }
    }
    graph_.analyze();
    ParsedNames names{std::vector<std::string>(graph_.node_count()),
                      std::vector<std::string>(graph_.block_count())};
    for (const auto& [text_name, node] : nodes_) names.nodes[node->id] = text_name.substr(1);
    for (const auto& [label, block] : blocks_) names.blocks[block->id] = label;
    return names;
  }

 private:
  static std::vector<std::string> words_of(const std::string& line) {
    return split(std::string_view{line}.substr(0, line.find(';')), " ,");
  }

  void declare(const std::vector<std::string>& words) {
    if (words.empty()) return;
    if (words[0] == "class") {
      Class& type = metadata_.type(words[1], words[3]);
      if (words.back() == "final") type.access |= AccessFlags::kFinal;
    } else if (words[0].ends_with(':')) {
      Block* block = blocks_.empty() ? graph_.entry() : graph_.new_block();
      blocks_[words[0].substr(0, words[0].size() - 1)] = block;
    } else if (words[0][0] == '%') {
      nodes_[words[0]] = graph_.new_node(Op::kPhi, parse_type(words[3]));
    }
  }

  std::string take() {
    if (words_.empty()) fatal("a line of IR ends early");
    std::string word = words_.front();
    words_.erase(words_.begin());
    return word;
  }

  bool take_if(std::string_view word) {
    return !words_.empty() && words_[0] == word && !take().empty();
  }
  bool next_starts_with(const char* marks) const {
    return !words_.empty() && std::strchr(marks, words_[0][0]) != nullptr;
  }

  Node* operand(const std::string& word) {
    if (word == "_") return nullptr;
    if (word == "null") return graph_.null();
    if (word == "thread") return graph_.thread();
    if (word[0] == '%') return nodes_.at(word);
    if (word[0] == '$') return graph_.class_constant(metadata_.type(word.substr(1)));
    switch (word.back()) {
      case ')': return vector_constant(word);
      case 'L': return graph_.long_constant(std::stoll(word));
      case 'F': return graph_.constant(Type::kFloat, std::bit_cast<int32_t>(std::stof(word)));
      case 'D': return graph_.constant(Type::kDouble, std::bit_cast<int64_t>(std::stod(word)));
      default: return graph_.int_constant(std::stoll(word));
    }
  }

  Node* vector_constant(const std::string& word) {
    const std::vector<std::string> parts = split(word, "(|)");
    const Type type = parse_type(parts[0]);
    std::vector<int64_t> lanes(lane_count(type), std::stoll(parts[1]));
    for (size_t i = 2; i < parts.size(); ++i) lanes[i - 1] = std::stoll(parts[i]);
    return graph_.vector_constant(type, lanes);
  }

  void parse_node() {
    Node* node = next_starts_with("%") ? nodes_.at(take()) : graph_.new_node(Op::kPhi, Type::kVoid);
    take_if("=");
    node->op = parse_name<Op>(take(), 0, raw(Op::kUnreachable), name);
    if (node->type != Type::kVoid) take();
    Graph::append(block_, node);

    const bool has_payload = node->is(Op::kBoxVector) || node->is(Op::kUnboxVector);
    const std::string place =
        node->has(kAccesses) || node->is(Op::kBox) || has_payload ? take() : "";
    const bool is_volatile = take_if("volatile");
    parse_attribute(node);
    while (!words_.empty() && words_[0] != "->" && !next_starts_with("![")) {
      graph_.add_input(node, operand(take()));
    }
    if (node->has(kAccesses)) set_access(node, place, is_volatile);
    if (node->is(Op::kBox))
      node->box = {&metadata_.field(place, kind_for(node->input(1)->type)), -128, 256};
    if (has_payload) node->payload = &metadata_.field(place, ValueKind::kReference);
    if (node->is_allocation() || node->is(Op::kBox) || node->is(Op::kBoxVector))
      node->facts = Facts::exactly(*node->input(0)->klass);
    if (take_if("->")) parse_successors(node);
    if (next_starts_with("!")) {
      node->deopt_reason =
          parse_name<DeoptReason>(take().substr(1), 0, raw(DeoptReason::kNone), deopt_reason_name);
    }
    if (next_starts_with("[")) node->state = parse_state();
  }

  void parse_attribute(Node* node) {
    if (node->has(kTests) || node->is(Op::kCompareLanes)) {
      node->condition = parse_name<Condition>(take(), 0, raw(Condition::kIsNotCastable), name);
    } else if (node->is(Op::kReduce)) {
      node->reduction = parse_name<Op>(take(), 0, raw(Op::kUnreachable), name);
    } else if (node->is(Op::kNarrow)) {
      node->narrow_kind = parse_kind(take());
    } else if (node->is(Op::kCall)) {
      node->call = {&metadata_.method(take()), Dispatch::kDirect};
    } else if (next_starts_with("#")) {
      node->bits = std::stoll(take().substr(1));
    }
    node->facts = Facts::of(node->type);
    if ((node->is(Op::kParameter) || node->is(Op::kPhi)) && next_starts_with("$")) {
      const std::string facts = take();
      Class& type = metadata_.type(facts.substr(1, facts.find('!') - 1));
      node->facts = node->is(Op::kPhi) ? Facts::exactly(type) : Facts::instance_of(&type);
      node->facts.non_null = facts.ends_with('!');
    }
  }

  void set_access(Node* node, const std::string& place, bool is_volatile) {
    if (place == "length") {
      node->access = Access::of_length();
      node->facts = Facts::range(0, INT32_MAX);
    } else if (place.starts_with("off_heap:")) {
      const size_t start = place.find(':') + 1;
      node->access = Access::at(Location::kOffHeap, 0,
                                parse_kind(place.substr(start, place.find('*') - start)));
    } else if (place.ends_with("[]")) {
      node->access = Access::of_element(parse_kind(place.substr(0, place.size() - 2)));
    } else {
      const Type type = node->is(Op::kLoad) ? node->type : node->inputs.back()->type;
      node->access = Access::of_field(metadata_.field(place, kind_for(type)));
    }
    if (is_volatile) node->access.ordering = Ordering::kVolatile;
  }

  void parse_successors(Node* node) {
    auto& cases = *graph_.arena.make<ArenaVector<SwitchCase>>(graph_.arena);
    auto& successors = block_->successors;
    while (!words_.empty() && !next_starts_with("@")) {
      const std::vector<std::string> parts = split(take(), ":");
      Block* target = blocks_.at(parts.back());
      const size_t index =
          std::find(successors.begin(), successors.end(), target) - successors.begin();
      if (index == successors.size()) Graph::add_edge(block_, target);
      if (parts.size() == 2) cases.push_back({std::stoi(parts[0]), static_cast<uint32_t>(index)});
    }
    if (node->is(Op::kSwitch)) node->cases = cases;
    for (Block* successor : successors)
      successor->probability = 1 / static_cast<float>(successors.size());
    if (next_starts_with("@")) {
      successors[0]->probability = std::stof(take().substr(1));
      successors[1]->probability = 1 - successors[0]->probability;
    }
  }

  // `[slots locks objects]`, and then the caller's.
  FrameState* parse_state() {
    auto& slots = *graph_.arena.make<ArenaVector<Use>>(graph_.arena);
    auto& locks = *graph_.arena.make<ArenaVector<Use>>(graph_.arena);
    ArenaVector<Use>* list = &slots;
    for (bool is_last = false; !is_last;) {
      const std::string word = take();
      is_last = word.ends_with(']');
      for (const std::string& text : split(word, "[]")) {
        if (text == "locks") {
          list = &locks;
        } else {
          list->emplace_back(operand(text));
        }
      }
    }
    auto* state = graph_.arena.make<FrameState>();
    state->method = &metadata_.method("Test.run");
    state->slots = slots;
    state->locks = locks;
    if (next_starts_with("[")) state->caller = parse_state();
    return state;
  }

  Graph& graph_;
  FakeMetadata metadata_;
  std::map<std::string, Node*> nodes_;
  std::map<std::string, Block*> blocks_;
  Block* block_ = nullptr;
  std::vector<std::string> words_;
};

}  // namespace

ParsedNames parse_ir(Graph& graph, std::string_view text) { return Parser{graph}.parse(text); }

}  // namespace bromo::optimizer
