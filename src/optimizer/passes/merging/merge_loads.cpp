// Replaces a number that is put together from neighbouring elements of a byte array, in either
// order, by one load.
//
// Invariant: the narrow loads have no other use, so even in a race each byte is read only once.
#include <algorithm>
#include <bit>

#include "optimizer/passes/affine.h"
#include "optimizer/passes/merging/wide_access.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

// Where one byte of a value comes from.
struct Origin {
  bool operator==(const Origin&) const = default;
  bool is_zero() const { return load == nullptr; }
  Origin sign() const { return {load, load != nullptr}; }

  const Node* load = nullptr;
  bool is_sign = false;  // Eight copies of the loaded byte's highest bit.
};

// A value that is made only of loaded bytes. An int's upper four do not count.
struct Bytes {
  std::array<Origin, 8> origins{};
  uint32_t epoch;  // Of all its loads.
};

bool is_byte_load(const Node* node) {
  return node->is(Op::kLoad) && node->access.kind == ValueKind::kByte && is_narrow_element(*node);
}

bool has_bytes_to_merge(const Block* block) {
  int loads = 0;
  for (const Node* node : block->nodes()) {
    loads += is_byte_load(node) ? 1 : 0;
    if (loads > 1 && (node->is(Op::kOr) || node->is(Op::kAdd) || node->is(Op::kXor))) return true;
  }
  return false;
}

class LoadMerger {
 public:
  explicit LoadMerger(Graph& graph) : graph_{graph}, emitter_{graph}, uses_{graph}, bytes_{graph} {}

  bool run() {
    count_uses();
    for (const Block* block : graph_.blocks()) {
      for (Node* node : block->nodes()) {
        if (node->has(kTerminator) ||
            may_clobber(node->effects().writes, elements_location(ValueKind::kByte))) {
          ++epoch_;
        } else if (const std::optional<Bytes> bytes = bytes_of(*node)) {
          // A wider number may still be made of this one.
          const uint32_t uses = uses_[node];
          Node* value = try_to_merge(node, *bytes);
          uses_[value] = uses;
          bytes_[value] = graph_.arena.make<Bytes>(*bytes);
        }
      }
    }
    return has_merged_;
  }

 private:
  void count_uses() {
    const uint32_t mark = graph_.new_mark();
    for (const Block* block : graph_.blocks()) {
      for (const Node* node : block->nodes()) {
        for (const Node* input : node->inputs) ++uses_[input];
        if (node->state != nullptr && std::exchange(node->state->mark, mark) != mark)
          node->state->for_each_value([&](const Node* value) { ++uses_[value]; });
      }
    }
  }

  const Bytes* operand(const Node& node, size_t index) {
    const Node* input = node.input(index);
    const Bytes* bytes = bytes_[input];
    return bytes != nullptr && bytes->epoch == epoch_ && uses_[input] == 1 ? bytes : nullptr;
  }

  std::optional<Bytes> bytes_of(const Node& node) {
    if (is_byte_load(&node)) {
      const Origin byte{&node};
      return Bytes{{byte, byte.sign(), byte.sign(), byte.sign()}, epoch_};
    }
    if (!node.has(kPure) || !is_integral(node.type) || operand(node, 0) == nullptr)
      return std::nullopt;
    Bytes bytes = *operand(node, 0);
    const std::span origins = std::span{bytes.origins}.first(is_wide(node.type) ? 8 : 4);
    const Node& right = *node.inputs.back();
    switch (node.op) {
      case Op::kConvert:
      case Op::kZeroExtend:
        std::ranges::fill(origins.subspan(4), node.is(Op::kConvert) ? origins[3].sign() : Origin{});
        return bytes;
      case Op::kShl:
        if (!right.is_constant() || right.bits % 8 != 0 || right.bits < 0 ||
            right.bits >= 8 * std::ssize(origins)) {
          return std::nullopt;
        }
        std::fill(origins.begin(), std::shift_right(origins.begin(), origins.end(), right.bits / 8),
                  Origin{});
        return bytes;
      case Op::kAnd:
        if (!right.is_constant()) return std::nullopt;
        for (size_t i = 0; i < origins.size(); ++i) {
          const auto mask = static_cast<uint8_t>(right.bits >> (8 * i));
          if (mask != 0 && mask != UINT8_MAX) return std::nullopt;
          if (mask == 0) origins[i] = {};
        }
        return bytes;
      case Op::kOr:
      case Op::kXor:
      case Op::kAdd:
        if (operand(node, 1) == nullptr) return std::nullopt;
        for (size_t i = 0; i < origins.size(); ++i) {
          const Origin other = operand(node, 1)->origins[i];
          if (!origins[i].is_zero() && !other.is_zero()) return std::nullopt;
          if (origins[i].is_zero()) origins[i] = other;
        }
        return bytes;
      default: return std::nullopt;
    }
  }

  // Returns the value that stands for the node from now on.
  Node* try_to_merge(Node* node, const Bytes& bytes) {
    const std::span origins = std::span{bytes.origins}.first(is_wide(node->type) ? 8 : 4);
    const auto count = static_cast<uint32_t>(
        std::ranges::find_if(origins, [](Origin each) { return each.is_zero() || each.is_sign; }) -
        origins.begin());
    if (node->inputs.size() != 2 || node->input(1)->is_constant() || count < 2 ||
        !std::has_single_bit(count))
      return node;
    const auto is_extended_by = [&](Origin filler) {
      return std::ranges::all_of(origins.subspan(count),
                                 [&](Origin each) { return each == filler; });
    };
    const bool is_signed = !is_extended_by({});
    if (is_signed && !is_extended_by(origins[count - 1].sign())) return node;
    const bool is_big_endian = are_neighbours(origins.first(count), -1);
    if (!is_big_endian && !are_neighbours(origins.first(count), 1)) return node;

    const Node& lowest = *origins[is_big_endian ? count - 1 : 0].load;
    emitter_.move_before(node);
    Node* load = graph_.new_node(Op::kLoad, count == 8 ? Type::kLong : Type::kInt,
                                 {lowest.input(0), lowest.input(1)});
    load->access = widened(lowest.access, count);
    load->facts = Facts::of(load->access.kind);
    Node* value = emitter_.insert(load);
    if (is_big_endian) value = emit_swapped_bytes(emitter_, value, count);
    if (is_signed && count == 2) value = emitter_.narrow(ValueKind::kShort, value);
    if (value->type != node->type)
      value = emitter_.unary(is_signed ? Op::kConvert : Op::kZeroExtend, node->type, value);
    Graph::replace(node, value);
    has_merged_ = true;
    return value;
  }

  static bool are_neighbours(std::span<const Origin> origins, int32_t direction) {
    const Affine first{origins[0].load->input(1)};
    int32_t distance = 0;
    return std::ranges::all_of(origins, [&](Origin each) {
      return each.load->input(0) == origins[0].load->input(0) &&
             Affine{each.load->input(1)}.distance_from(first) ==
                 std::exchange(distance, distance + direction);
    });
  }

  Graph& graph_;
  Emitter emitter_;
  NodeMap<uint32_t> uses_;
  NodeMap<const Bytes*> bytes_;
  uint32_t epoch_ = 0;  // Changes at each block, and at whatever may write a byte array.
  bool has_merged_ = false;
};

}  // namespace

bool merge_loads(Graph& graph) {
  return std::ranges::any_of(graph.blocks(), has_bytes_to_merge) && LoadMerger{graph}.run();
}

}  // namespace bromo::optimizer
