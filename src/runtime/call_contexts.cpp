// A sample votes for its receiver in each context, from the nearest frame outwards, until it finds
// one whose vote is settled. So a path is only as long as it takes to tell the callers apart.
#include "runtime/call_contexts.h"

#include <tsl/robin_map.h>

#include <algorithm>

#include "base/log/log.h"
#include "base/mutex.h"
#include "layout/frames/frame_walker.h"
#include "linker/loading/unloading.h"
#include "runtime/hooks.h"

namespace bromo::runtime {

namespace {

// The mean sampling interval. The interval varies, so that it cannot fall into step with a loop.
constexpr uint32_t kCallsPerSample = 16'384;
constexpr size_t kMaxDepth = 32;

// A vote rises only if one receiver has four fifths of the calls. Compiling waits until about as
// much time has gone into the calls as compiling will take, and so that a pipeline's other calls
// can join in.
constexpr int32_t kCostOfOtherReceiver = 4;
constexpr int32_t kScoreToLearn = 24;
constexpr int32_t kScoreToCompile = 56;

constexpr size_t kMaxCallsPerTree = 96;
constexpr ptrdiff_t kMaxCalleesPerSite = 3;
constexpr uint32_t kMaxRecompilations = 6;

struct Activation {
  Method* method;
  uint16_t bci;
};

struct Vote {
  // Contexts compete for the entry, and the most frequent keeps it.
  int32_t count(uint32_t context, ClassId candidate) {
    if (key == context && receiver == candidate)
      return score = std::min(score + 1, kScoreToCompile);
    score -= key == context ? kCostOfOtherReceiver : 1;
    if (score < 0) *this = {context, candidate, 0};
    return 0;
  }

  uint32_t key;
  ClassId receiver;
  int32_t score;
};

struct Tree {
  // Returns the step's index, adding the step if need be, or nullopt if there is no room for it.
  std::optional<uint16_t> step(uint16_t caller, uint16_t bci, Method* callee, Class* receiver) {
    const auto is_at_site = [&](const ContextCall& call) {
      return call.caller == caller && call.bci == bci;
    };
    for (ContextCall& call : calls) {
      if (!is_at_site(call) || call.callee != callee) continue;
      if (call.receiver == nullptr) call.receiver = receiver;
      if (receiver == nullptr || call.receiver == receiver) return &call - calls.data();
    }
    if (calls.size() == kMaxCallsPerTree || recompilations == kMaxRecompilations ||
        std::ranges::count_if(calls, is_at_site) == kMaxCalleesPerSite) {
      return std::nullopt;
    }
    calls.push_back({caller, bci, callee, receiver});
    has_changed = true;
    return calls.size() - 1;
  }

  // `stack` is newest first, and ends with this tree's method.
  bool learn(std::span<const Activation> stack, Method& callee, Class& receiver) {
    std::optional<uint16_t> caller = ContextCall::kRoot;
    for (size_t i = stack.size() - 1; i > 0 && caller; --i) {
      caller = step(*caller, stack[i].bci, stack[i - 1].method, nullptr);
    }
    return caller && step(*caller, stack[0].bci, &callee, &receiver);
  }

  std::vector<ContextCall> calls;
  bool has_changed = false;
  uint32_t recompilations = 0;
};

class Contexts {
 public:
  // Returns the method that should now be compiled again, or null.
  Method* add_sample(ActivationWalker activations, Method& callee, Class& receiver) {
    Activation stack[kMaxDepth];
    uint64_t hash = 0;
    for (size_t depth = 0;
         depth < kMaxDepth && !activations.done() && !activations.method().is_native();) {
      Method& method = activations.method().original();
      const Address fp = activations.frame().fp;
      stack[depth++] = {&method, static_cast<uint16_t>(activations.bci())};
      hash = (hash ^ address_of(&method) ^ uint64_t{activations.bci()} << 32) * kMultiplier;
      hash ^= hash >> 32;
      activations.next();
      // Only a method with a frame of its own has code to replace.
      if (!activations.done() && activations.frame().fp == fp) continue;

      const int32_t score = votes_[(hash >> 32) % std::size(votes_)].count(hash, receiver.id());
      if (score < kScoreToLearn) continue;
      Tree& tree = trees_[address_of(&method)];
      if (!tree.learn({stack, depth}, callee, receiver)) continue;
      if (score < kScoreToCompile || !std::exchange(tree.has_changed, false)) return nullptr;
      ++tree.recompilations;
      return &method;
    }
    return nullptr;
  }

  std::span<const ContextCall> calls_of(const Method& method) const {
    // A method's versions share a tree. A path that no longer fits the bytecode only fails its
    // test.
    if (method.predecessor != nullptr) return calls_of(*method.predecessor);
    const auto found = trees_.find(address_of(&method));
    return found == trees_.end() ? std::span<const ContextCall>{} : found->second.calls;
  }

  // Trees keep no class alive. A dead class is freed only after a pause that follows its being
  // counted as unloaded.
  void forget_all_if_changed(uint64_t unloaded_classes) {
    if (std::exchange(unloaded_classes_, unloaded_classes) != unloaded_classes) trees_.clear();
  }

  int32_t next_interval() {
    random_ = random_ * kMultiplier + 1;
    return kCallsPerSample / 2 + (random_ >> 32) % kCallsPerSample;
  }

  Mutex mutex;

 private:
  static constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;

  Vote votes_[2048] = {};
  tsl::robin_pg_map<Address, Tree> trees_;
  uint64_t unloaded_classes_ = 0;
  uint64_t random_ = 0;
};

Contexts& all_contexts() {
  static auto* const contexts = new Contexts;
  return *contexts;
}

auto with_contexts(auto action) {
  Contexts& contexts = all_contexts();
  const MutexLock lock{contexts.mutex};
  contexts.forget_all_if_changed(linker::unloaded_class_count());
  return action(contexts);
}

}  // namespace

std::span<const ContextCall> hot_calls_of(Arena& arena, const Method& method) {
  return with_contexts([&](const Contexts& contexts) {
    const std::span<const ContextCall> calls = contexts.calls_of(method);
    const std::span<ContextCall> copy = arena.make_array<ContextCall>(calls.size());
    std::ranges::copy(calls, copy.begin());
    return copy;
  });
}

bool has_hot_calls(const Method& method) {
  return with_contexts(
      [&](const Contexts& contexts) { return !contexts.calls_of(method).empty(); });
}

void sample_call(Thread* thread, Address fp, Address pc, Link<Method> callee, uint32_t receiver) {
  Class& type = class_of(Ref::from_bits(receiver));
  Method* changed = with_contexts([&](Contexts& contexts) -> Method* {
    thread->calls_until_sample = contexts.next_interval();
    // The unloading of an array class is not counted.
    if (type.is_array()) return nullptr;
    return contexts.add_sample(ActivationWalker{FrameWalker{fp, pc}}, *callee, type);
  });
  if (changed == nullptr) return;
  if (log_enabled(LogTag::kJit)) log(LogTag::kJit, "{} has new hot calls", changed->full_name());
  runtime_hooks.hot_calls_changed(changed->current());
}

}  // namespace bromo::runtime
