#include "optimizer/passes/vectorizer/streams.h"

#include <algorithm>

#include "optimizer/passes/affine.h"

namespace bromo::optimizer {
namespace {

using Shape = Stream::Shape;

// Each pair of streams may need a check before the loop.
constexpr size_t kMaxStreams = 48;

bool try_to_join(Stream& stream, Node* access) {
  const Node& lowest = *stream.lowest();
  if (access->op != lowest.op || access->access != lowest.access) return false;
  const std::optional<int32_t> bytes = distance_between(*access, lowest);
  if (!bytes || *bytes % stream.element_bytes() != 0) return false;
  const int64_t place = *bytes / stream.element_bytes();
  if (place >= stream.stride() || stream.extent() - place > stream.stride()) return false;
  if (place >= 0 && stream.members[place] != nullptr) return false;
  if (place < 0) {
    std::ranges::rotate(stream.members, stream.members.end() + place);
    stream.members[0] = access;
  } else {
    stream.members[place] = access;
  }
  return true;
}

}  // namespace

uint32_t Stream::extent() const {
  uint32_t count = kMaxStride;
  while (members[count - 1] == nullptr) --count;
  return count;
}

bool Stream::has_gaps() const {
  return std::ranges::count(members, nullptr) > kMaxStride - stride();
}

std::optional<int32_t> distance_between(const Node& access, const Node& other) {
  if (access.input(0) != other.input(0) || access.access.scale != other.access.scale ||
      access.access.location != other.access.location ||
      access.access.offset != other.access.offset) {
    return std::nullopt;
  }
  const auto distance = Affine{access.input(1)}.distance_from(Affine{other.input(1)});
  return distance ? std::optional{*distance * (1 << access.access.scale)} : std::nullopt;
}

bool Streams::analyze() {
  for (Node* node : body_.effects) {
    if (node->has(kAccesses) && !add(node)) return false;
  }
  assign_turns();
  share_addresses();
  return std::ranges::count(streams_, Shape::kLinear, &Stream::shape) != 0 &&
         std::ranges::all_of(streams_,
                             [&](const Stream& each) { return can_access_whole_vectors(each); });
}

std::optional<int64_t> Streams::step_of(const Node& access) const {
  if (!body_.loop.contains(access.input(1))) return 0;
  if (!is_raw(access)) {
    const std::optional<int32_t> step = constant_step(body_.loop, access.input(1));
    return step ? std::optional{int64_t{*step} * (1 << access.access.scale)} : std::nullopt;
  }
  // The check against wrapping is for offsets that rise with the counter.
  const auto step = offset_step(body_.loop, access.input(1), [](Node*, int32_t) {});
  return step > 0 && body_.counted.counts_up() && access.access.scale == 0 ? step : std::nullopt;
}

bool Streams::add(Node* node) {
  const Access& access = node->access;
  // Only the bytecodes' own range checks say that memory past an early exit may be read.
  const bool is_checked = access.is_whole_element() && !is_raw(*node);
  if (!access.is_plain() || access.kind == ValueKind::kReference ||
      body_.loop.contains(node->input(0)) || (body_.has_exits && !is_checked)) {
    return false;
  }
  Stream stream{Shape::kLinear, 0, {node}};
  const std::optional<int64_t> step = step_of(*node);
  if (!step) {
    stream.shape = Shape::kGathered;
    if (!is_checked || body_.is_induction(node->input(1))) return false;
  } else if (*step == 0) {
    stream.shape = Shape::kFixed;
  } else {
    if (*step % stream.element_bytes() != 0 ||
        std::abs(*step / stream.element_bytes()) > Stream::kMaxStride) {
      return false;
    }
    stream.step = static_cast<int32_t>(*step);
    for (Stream& other : streams_) {
      if (other.step == stream.step && try_to_join(other, node)) return true;
    }
  }
  streams_.push_back(stream);
  return streams_.size() <= kMaxStreams;
}

bool Streams::can_access_whole_vectors(const Stream& stream) const {
  const bool always_runs = std::ranges::all_of(stream.members, [&](const Node* member) {
    return member == nullptr || body_.always_runs(member->block);
  });
  switch (stream.shape) {
    // A fixed element is read ahead of all exits and fault guards.
    case Shape::kFixed:
      return !stream.is_store() && always_runs && !body_.has_exits && !is_raw(*stream.lowest());
    case Shape::kGathered: return !stream.is_store();
    case Shape::kLinear:
      if (stream.is_store() && (stream.has_gaps() || (may_fault_between_stores() && !always_runs)))
        return false;
      return always_runs || stream.step == stream.element_bytes();
  }
}

// Loads go with their first member and stores with their last. A batch that may be abandoned has
// all its stores at the end.
void Streams::assign_turns() {
  for (Stream& stream : streams_) {
    stream.turn = body_.position(stream.lowest());
    for (const Node* member : stream.members) {
      if (member != nullptr && stream.is_store() == (body_.position(member) > stream.turn))
        stream.turn = body_.position(member);
    }
    if (stream.is_store() && (body_.has_exits || body_.may_fault)) stream.turn += body_.size();
  }
  std::ranges::sort(streams_, {}, &Stream::turn);
}

// The index of an access that may be skipped can have wrapped, so such a stream is no anchor.
void Streams::share_addresses() {
  for (uint32_t i = 0; i < streams_.size(); ++i) {
    Stream& stream = streams_[i];
    stream.anchor = i;
    for (uint32_t j = 0; j < i && stream.shape == Shape::kLinear; ++j) {
      const Stream& other = streams_[j];
      if (other.anchor != j || other.step != stream.step ||
          !body_.always_runs(other.lowest()->block)) {
        continue;
      }
      if (const auto distance = distance_between(*stream.lowest(), *other.lowest())) {
        stream.anchor = j;
        stream.distance = *distance;
        break;
      }
    }
  }
}

size_t Streams::index_of(const Node* access) const {
  const auto has_access = [&](const Stream& stream) {
    return std::ranges::count(stream.members, access) != 0;
  };
  return static_cast<size_t>(std::ranges::find_if(streams_, has_access) - streams_.begin());
}

bool Streams::is_descending() const {
  return std::ranges::none_of(streams_, [](const Stream& stream) { return stream.step > 0; });
}

bool Streams::may_fault_between_stores() const {
  return body_.may_fault && std::ranges::count_if(streams_, &Stream::is_store) > 1;
}

}  // namespace bromo::optimizer
