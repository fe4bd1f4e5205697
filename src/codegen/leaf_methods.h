// Library methods whose common cases need neither a frame nor a safepoint, as C++ functions.
#pragma once

#include <span>
#include <type_traits>

#include "layout/metadata/intrinsic.h"
#include "layout/metadata/method.h"

namespace bromo::codegen {

// The 32 bits of a result, or a negative word whose low half is 0.
enum class LeafResult : int64_t {
  kDeclined = INT64_MIN,  // The real method runs, and undoes or repeats whatever has happened.
  kNeedsFrame = INT64_MIN + (int64_t{1} << 32),  // See intrinsics/long_runs.h.
};

constexpr LeafResult done(uint32_t bits = 0) { return LeafResult{bits}; }

enum class Writes : bool { kNothing, kHeap };

struct LeafMethod {
  // `function` takes the method's last arguments, at most six, by the C convention. It returns a
  // LeafResult, or what the method does.
  template <typename Result, typename... Parameters>
  LeafMethod(Intrinsic intrinsic, Result (*function)(Parameters...), Writes writes,
             bool is_supported = true)
      : intrinsic{intrinsic},
        function{address_of(function)},
        arity{sizeof...(Parameters)},
        may_decline{std::is_same_v<Result, LeafResult>},
        writes{writes},
        is_supported{is_supported} {}

  // The function does without the last `count` arguments as well.
  LeafMethod ignoring_last(uint32_t count) const {
    LeafMethod copy = *this;
    copy.ignored = count;
    return copy;
  }

  Intrinsic intrinsic;
  Address function;
  uint32_t arity;
  uint32_t ignored = 0;
  bool may_decline;
  Writes writes;
  bool is_supported;  // By this processor.
};

using LeafTable = std::span<const LeafMethod>;

// What it finds may be unsupported.
const LeafMethod* find_in(std::initializer_list<LeafTable> tables, const Method& method);

// Null if the method has no leaf function on this processor.
const LeafMethod* find_leaf_method(const Method& method);

}  // namespace bromo::codegen
