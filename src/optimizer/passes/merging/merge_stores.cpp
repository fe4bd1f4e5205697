// Merges the stores of neighbouring array elements into one, if they write constants or the pieces
// of one value, in either byte order.
//
// Invariant: nothing between the stores can see the array, so all may happen at the last.
#include <algorithm>

#include "optimizer/passes/affine.h"
#include "optimizer/passes/merging/wide_access.h"
#include "optimizer/passes/passes.h"

namespace bromo::optimizer {
namespace {

// The bits of `source` from `shift` upwards.
struct Piece {
  Node* source;
  int64_t shift = 0;
};

// Looks through whatever leaves the low `bits` bits of the value as they were.
Piece piece_of(Node* value, int64_t bits) {
  for (Piece piece{value};; piece.source = piece.source->input(0)) {
    const Node& node = *piece.source;
    if (!node.has(kPure)) return piece;
    const int64_t end = piece.shift + bits;
    const int64_t width = is_wide(node.type) ? 64 : 32;
    const Node& right = *node.inputs.back();
    if ((node.is(Op::kShr) || node.is(Op::kUshr)) && right.is_constant() && right.bits >= 0 &&
        end + right.bits <= width) {
      piece.shift += right.bits;
      continue;
    }
    const int64_t mask = (int64_t{1} << bits) - 1;
    const bool keeps_bits =
        (node.is(Op::kAnd) && right.is_constant() && (right.bits >> piece.shift & mask) == mask) ||
        (node.is(Op::kNarrow) && end <= 8 * int64_t{size_in_bytes(node.narrow_kind)}) ||
        (node.is(Op::kConvert) && node.type == Type::kInt && right.type == Type::kLong);
    if (!keeps_bits) return piece;
  }
}

class StoreMerger {
 public:
  explicit StoreMerger(Graph& graph) : graph_{graph}, run_{graph.arena} {}

  bool run() {
    for (const Block* block : graph_.blocks()) {
      for (Node* node : block->nodes()) {
        const bool is_candidate = node->is(Op::kStore) && is_narrow_element(*node);
        if (!run_.empty() && !(is_candidate && continues_run(*node)) && ends_run(*node)) end_run();
        if (is_candidate && (run_.empty() || continues_run(*node))) run_.push_back(node);
      }
    }
    return emitter_.has_value();
  }

 private:
  using Elements = std::array<Node*, 8>;

  bool continues_run(const Node& store) const {
    return store.input(0) == run_.front()->input(0) && store.access == run_.front()->access;
  }

  bool ends_run(const Node& node) const {
    const Location array = run_.front()->access.location;
    const Effects effects = node.effects();
    return node.has(kHasState | kTerminator) || node.is(Op::kFence) ||
           may_clobber(array, effects.reads) || may_clobber(effects.writes, array);
  }

  void end_run() {
    const size_t most = sizeof(int64_t) / size_in_bytes(run_.front()->access.kind);
    for (std::span<Node*> rest = run_; rest.size() > 1;) {
      size_t count = most;
      while (count > 1 && !(count <= rest.size() && try_to_merge(rest.first(count)))) count /= 2;
      rest = rest.subspan(count);
    }
    run_.clear();
  }

  // The stores by rising index, if they fill a stretch of the array.
  static std::optional<Elements> in_order(std::span<Node* const> stores) {
    const Affine first{stores[0]->input(1)};
    std::array<int32_t, 8> distances{};
    for (size_t i = 1; i < stores.size(); ++i) {
      const auto distance = Affine{stores[i]->input(1)}.distance_from(first);
      if (!distance) return std::nullopt;
      distances[i] = *distance;
    }
    Elements ordered{};
    for (size_t i = 0; i < stores.size(); ++i) {
      const auto place = static_cast<size_t>(distances[i] - std::ranges::min(distances));
      if (place >= stores.size() || ordered[place] != nullptr) return std::nullopt;
      ordered[place] = stores[i];
    }
    return ordered;
  }

  bool try_to_merge(std::span<Node* const> stores) {
    const std::optional<Elements> elements = in_order(stores);
    if (!elements) return false;
    const Node& lowest = *elements->front();
    const auto bytes = static_cast<uint32_t>(stores.size()) * size_in_bytes(lowest.access.kind);
    const Access access = widened(lowest.access, bytes);
    Node* value = emit_value(std::span{*elements}.first(stores.size()), access, stores.back());
    if (value == nullptr) return false;
    emitter_->store(access, lowest.input(0), lowest.input(1), value);
    for (Node* store : stores) Graph::remove(store);
    return true;
  }

  // What the one store writes, or null.
  Node* emit_value(std::span<Node* const> ordered, const Access& wide, Node* position) {
    const int64_t bits = 8 * int64_t{size_in_bytes(ordered[0]->access.kind)};
    const Piece first = piece_of(ordered[0]->input(2), bits);
    bool is_constant = true;
    bool is_little_endian = true;
    bool is_big_endian = bits == 8;
    uint64_t constant = 0;
    int64_t place = 0;
    for (const Node* store : ordered) {
      const auto [source, shift] = piece_of(store->input(2), bits);
      is_constant &= source->is_constant() && shift == 0;
      if (is_constant)
        constant |= static_cast<uint64_t>(source->bits & ((int64_t{1} << bits) - 1)) << place;
      is_little_endian &= source == first.source && shift == first.shift + place;
      is_big_endian &= source == first.source && shift == first.shift - place;
      place += bits;
    }
    if (!is_constant && !is_little_endian && !is_big_endian) return nullptr;

    if (!emitter_) emitter_.emplace(graph_);
    emitter_->move_before(position);
    const Type type = type_of(wide.kind);
    if (is_constant) return graph_.constant(type, static_cast<int64_t>(constant));
    const int64_t shift = is_little_endian ? first.shift : first.shift + bits - place;
    Node* value = emitter_->convert(type, emitter_->binary_constant(Op::kShr, first.source, shift));
    return is_little_endian ? value
                            : emit_swapped_bytes(*emitter_, value, size_in_bytes(wide.kind));
  }

  Graph& graph_;
  ArenaVector<Node*> run_;  // Stores to one array, with nothing between them that could see it.
  std::optional<Emitter> emitter_;
};

}  // namespace

bool merge_stores(Graph& graph) { return StoreMerger{graph}.run(); }

}  // namespace bromo::optimizer
