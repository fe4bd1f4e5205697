#include "optimizer/passes/vectorizer/batch.h"

#include <algorithm>
#include <bit>

#include "optimizer/passes/vectorizer/dependences.h"
#include "optimizer/passes/vectorizer/packing.h"

namespace bromo::optimizer {
namespace {

using Shape = Stream::Shape;
using Vectors = std::array<Node*, Stream::kMaxStride>;

class BatchEmitter final : LaneValues::Leaves {
 public:
  BatchEmitter(Emitter& emitter, const Strip& strip, const Batch& batch)
      : ir_{emitter},
        vectors_{emitter},
        strip_{strip},
        batch_{batch},
        loaded_{emitter.graph.arena.make_array<Vectors>(streams_.all().size())} {}

  bool emit(PartialResults& results, FunctionRef<void(Test)> leave_if) {
    for (const Node* node : body_.effects) {
      if (!node->has(kAccesses)) leave_if(vectors_.any_true(leaving_mask(*node)));
    }
    bool is_first_store = true;
    for (const Stream& stream : streams_.all()) {
      if (!stream.is_store()) continue;
      const Vectors values = stored_vectors(stream);
      Node* mask = access_mask(stream);
      for (const Stream& earlier : std::span{streams_.all().data(), &stream}) {
        if (!earlier.is_store()) load(earlier);
      }
      if (std::exchange(is_first_store, false) && body_.may_fault) probe_stores_after(stream);
      store(stream, values, mask);
    }
    for (const Reduction& reduction : body_.reductions) {
      results.add_batch(body_, lanes_, reduction,
                        is_packed() ? packed_term(body_, reduction) : nullptr,
                        [&](uint32_t bytes) { return active_mask(bytes); });
    }
    return !lanes_.has_failed();
  }

 private:
  bool is_packed() const { return strip_.candidate.packed > 1; }
  size_t index_of(const Stream& stream) const {
    return static_cast<size_t>(&stream - streams_.all().data());
  }
  Type type_of(const Stream& stream) const {
    return vector_of(stream.lowest()->access.kind, lane_count_);
  }

  // --- Masks

  Node* active_mask(uint32_t bytes) {
    if (batch_.count == nullptr) return nullptr;
    return vectors_.first_lanes(
        mask_for(lanes_.type_for(Type::kInt, bytes)),
        ir_.binary_constant(Op::kMul, batch_.count, strip_.candidate.packed));
  }

  Node* access_mask(const Stream& stream) {
    Node* reached = lanes_.mask_of(stream.lowest()->block, stream.element_bytes());
    return lanes_.both(reached, active_mask(stream.element_bytes()));
  }

  Node* leaving_mask(const Node& exit) {
    const Test test = body_.exit_test(exit);
    const uint32_t bytes = lanes_.compared_bytes(test);
    Node* reached = lanes_.mask_of(exit.block, bytes);
    return lanes_.both(reached, lanes_.mask_of(test, bytes));
  }

  // --- Leaves

  Node* loaded(Node* access) override {
    const Stream& stream = streams_.all()[streams_.index_of(access)];
    const Vectors& parts = load(stream);
    if (is_in_order(stream)) return parts[0];
    const auto member =
        static_cast<uint32_t>(std::ranges::find(stream.members, access) - stream.members.begin());
    const uint32_t last_part = (stream.stride() - 1) * lane_count_;
    return pick(stream, parts, [&](uint32_t lane) {
      const uint32_t element = in_memory_order(stream, lane) * stream.stride() + member;
      return element < last_part ? element : element + overhang(stream);
    });
  }

  Node* induced(Node* phi, uint32_t bytes) override {
    const Type type = lanes_.type_for(Type::kInt, bytes);
    Node* step = increment_of(body_.loop, phi);
    Node* first = ir_.binary(Op::kAdd, phi->input(0), ir_.binary(Op::kMul, batch_.done, step));
    Node* iterations = vectors_.constant(type, [&](uint32_t lane) {
      return int64_t{batch_.offset} + (streams_.is_descending() ? lane_count_ - 1 - lane : lane);
    });
    Node* steps = step->is_constant(1)
                      ? iterations
                      : ir_.binary(Op::kMul, iterations, vectors_.broadcast(type, step));
    return ir_.binary(Op::kAdd, vectors_.broadcast(type, first), steps);
  }

  // --- Shuffles. A stream's elements take `stride` vectors, its parts.

  bool goes_with_lanes(const Stream& stream) const {
    return (stream.step < 0) == streams_.is_descending();
  }
  // Whether the stream has one part, whose elements belong to the lanes that they lie in.
  bool is_in_order(const Stream& stream) const {
    return stream.shape != Shape::kLinear || is_packed() ||
           (stream.stride() == 1 && goes_with_lanes(stream));
  }
  uint32_t part_count(const Stream& stream) const { return is_packed() ? 1 : stream.stride(); }
  uint32_t in_memory_order(const Stream& stream, uint32_t lane) const {
    return goes_with_lanes(stream) ? lane : lane_count_ - 1 - lane;
  }
  // The last part starts so many elements early, lest it read past the last one that the loop does.
  static uint32_t overhang(const Stream& stream) { return stream.stride() - stream.extent(); }

  // `source_of` numbers the lanes of all the sources in one row.
  Node* pick(const Stream& stream, const Vectors& sources,
             FunctionRef<uint32_t(uint32_t lane)> source_of) {
    const Type indices = integer_vector_for(type_of(stream));
    Node* result = sources[0];
    if (stream.stride() == 1) {
      return vectors_.permute(
          vectors_.constant(indices, [&](uint32_t lane) { return int64_t{source_of(lane)}; }),
          result);
    }
    for (uint32_t next = 1; next < stream.stride(); ++next) {
      Node* choice = vectors_.constant(indices, [&](uint32_t lane) -> int64_t {
        const uint32_t source = source_of(lane);
        if (source / lane_count_ == next) return lane_count_ + source % lane_count_;
        return next == 1 ? source % lane_count_ : lane;
      });
      result = vectors_.emit(Op::kPermute, result->type, {choice, result, sources[next]});
    }
    return result;
  }

  // --- Memory

  struct Place {
    Access access;
    Node* base;
    Node* index;
  };

  // Of an element of the batch, counted from the one with the lowest address.
  Place place_of(const Stream& stream, uint32_t element) {
    const int32_t iteration = batch_.offset + (stream.step < 0 ? batch_.iterations - 1 : 0);
    Place place{stream.lowest()->access, strip_.starts[stream.anchor], batch_.done};
    place.access.offset = stream.distance + iteration * stream.step +
                          static_cast<int32_t>(element) * stream.element_bytes();
    if (stream.step > 0 && stream.step <= 8 && std::has_single_bit<uint32_t>(stream.step)) {
      place.access.scale = static_cast<uint8_t>(std::countr_zero<uint32_t>(stream.step));
    } else {
      place.access.scale = 0;
      place.index =
          ir_.binary_constant(Op::kMul, ir_.convert(Type::kLong, batch_.done), stream.step);
    }
    return place;
  }

  // The access has to follow at once.
  void guard_against_fault(const Stream& stream) {
    if (batch_.fault_state == nullptr || !is_raw(*stream.lowest())) return;
    Node* guard = ir_.insert(ir_.graph.new_node(Op::kFaultGuard, Type::kVoid));
    guard->deopt_reason = DeoptReason::kIntrinsic;
    guard->state = batch_.fault_state;
  }

  const Vectors& load(const Stream& stream) {
    Vectors& parts = loaded_[index_of(stream)];
    if (parts[0] != nullptr) return parts;
    const Node& access = *stream.lowest();
    const Type type = type_of(stream);
    if (stream.shape == Shape::kFixed) {
      parts[0] = vectors_.broadcast(type, strip_.starts[index_of(stream)]);
      return parts;
    }
    Node* mask = access_mask(stream);
    if (stream.shape == Shape::kGathered) {
      parts[0] =
          vectors_.gather(type, access.access, access.input(0), lanes_.of(access.input(1)), mask);
      return parts;
    }
    if (overhang(stream) > lane_count_) lanes_.fail(type);
    for (uint32_t part = 0; part < part_count(stream); ++part) {
      const bool is_last = part + 1 == part_count(stream);
      const Place place = place_of(stream, part * lane_count_ - (is_last ? overhang(stream) : 0));
      guard_against_fault(stream);
      parts[part] = vectors_.load(type, place.access, place.base, place.index, mask);
    }
    return parts;
  }

  Vectors stored_vectors(const Stream& stream) {
    Vectors members{};
    for (uint32_t i = 0; i < part_count(stream); ++i)
      members[i] = lanes_.of(stream.members[i]->input(2), stream.element_bytes());
    if (is_in_order(stream)) return members;
    Vectors parts{};
    for (uint32_t part = 0; part < stream.stride(); ++part) {
      parts[part] = pick(stream, members, [&](uint32_t lane) {
        const uint32_t element = part * lane_count_ + lane;
        return element % stream.stride() * lane_count_ +
               in_memory_order(stream, element / stream.stride());
      });
    }
    return parts;
  }

  void store(const Stream& stream, const Vectors& parts, Node* mask) {
    if (body_.may_fault && part_count(stream) > 1) lanes_.fail(type_of(stream));
    for (uint32_t part = 0; part < part_count(stream); ++part) {
      const Place place = place_of(stream, part * lane_count_);
      guard_against_fault(stream);
      vectors_.store(place.access, place.base, place.index, parts[part], mask);
    }
  }

  // Reads the last element that each later store writes. A truncated file then faults before the
  // batch has had an effect.
  void probe_stores_after(const Stream& first) {
    for (const Stream& stream : streams_.all().subspan(index_of(first) + 1)) {
      if (!is_raw(*stream.lowest())) continue;
      const Place place = place_of(stream, lane_count_ - 1);
      guard_against_fault(stream);
      Node* probe = ir_.graph.new_node(Op::kLoad, optimizer::type_of(place.access.kind),
                                       {place.base, place.index});
      probe->access = place.access;
      ir_.insert(ir_.graph.new_node(Op::kKeepAlive, Type::kVoid, {ir_.insert(probe)}));
    }
  }

  Emitter& ir_;
  VectorEmitter vectors_;
  const Strip& strip_;
  const Batch& batch_;
  const LoopBody& body_ = strip_.candidate.body;
  const Streams& streams_ = strip_.candidate.streams;
  const uint32_t lane_count_ = batch_.iterations * strip_.candidate.packed;
  LaneValues lanes_{ir_, body_, *this, lane_count_};
  std::span<Vectors> loaded_;  // By stream.
};

}  // namespace

Strip::Strip(Emitter& emitter, const Candidate& candidate)
    : candidate{candidate},
      starts{emitter.graph.arena.make_array<Node*>(candidate.streams.all().size())} {
  const Loop& loop = candidate.body.loop;
  for (size_t i = 0; i < starts.size(); ++i) {
    const Stream& stream = candidate.streams.all()[i];
    if (stream.shape == Shape::kLinear && stream.anchor == i) {
      starts[i] = emit_first_address(emitter, loop, stream);
    } else if (stream.shape == Shape::kFixed) {
      Node* load = emitter.graph.clone(*stream.lowest());
      load->inputs[1] = emit_first_value(emitter, loop, load->input(1));
      starts[i] = emitter.insert(load);
    }
  }
}

bool emit_batch(Emitter& emitter, const Strip& strip, const Batch& batch, PartialResults& results,
                FunctionRef<void(Test)> leave_if) {
  return BatchEmitter{emitter, strip, batch}.emit(results, leave_if);
}

}  // namespace bromo::optimizer
