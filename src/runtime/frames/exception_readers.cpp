// Follows the exception through the activations, newest first: out of its constructors, through
// returns and throws, and into each handler that gets it. Whatever is in doubt reads anything.
#include "runtime/frames/exception_readers.h"

#include <bit>

#include "base/options/options.h"
#include "classfile/analysis/object_uses.h"
#include "classfile/bytecode_stream.h"
#include "layout/frames/frame_walker.h"
#include "linker/classes/members.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/well_known.h"
#include "threads/tool_hooks.h"

namespace bromo::runtime {
namespace {

using classfile::ObjectSource;
using classfile::ObjectUses;

constinit linker::BootClass null_pointer_class{"java/lang/NullPointerException"};

constexpr ObjectUses kUnknownUses{.flags = ObjectUses::kEscapes};
// Handlers that throw to each other may form a cycle.
constexpr int kMaxHandlersPerActivation = 16;

// The form of SiteHistory::exception_uses.
struct PackedUses {
  uint16_t thrown_at;
  uint8_t flags;
  uint8_t source_number;  // From 1.
};

ObjectUses uses_in(Method& method, ObjectSource source, Bci bci) {
  SiteHistory* site = ensure_site_history(method, bci);
  if (site == nullptr) return kUnknownUses;
  const auto source_number = static_cast<uint8_t>(raw(source) + 1);
  auto known = std::bit_cast<PackedUses>(load_relaxed(site->exception_uses));
  if (known.source_number == 0) {
    const ObjectUses found = find_object_uses(method.body(), source, bci);
    known = {found.thrown_at, found.flags, source_number};
    store_relaxed(site->exception_uses, std::bit_cast<uint32_t>(known));
  }
  if (known.source_number != source_number) return kUnknownUses;
  return {known.thrown_at, known.flags};
}

class Lookahead {
 public:
  Lookahead(const Thread& thread, const Class& thrown) : activations_{thread}, thrown_{thrown} {}

  Reading follow_raised() {
    if (is_watched() || !is_in_java()) return Reading::kAnything;
    return follow({static_cast<uint16_t>(activations_.bci()), ObjectUses::kThrown});
  }

  Reading follow_constructed() {
    if (is_watched() || thrown_.has_finalizer || !leave_library()) return Reading::kAnything;
    while (activations_.method().is_constructor() &&
           thrown_.is_subtype_of(*activations_.method().holder)) {
      if (uses(ObjectSource::kReceiver, activations_.bci()).flags != 0 || !step())
        return Reading::kAnything;
    }
    return follow(uses(ObjectSource::kConstructed, activations_.bci()));
  }

 private:
  static bool is_watched() {
    return load_acquire(tool_hooks.exception_thrown) != nullptr || options().keep_named_locals;
  }

  bool is_in_java() const {
    return !activations_.done() && activations_.frame().kind != FrameKind::kNative;
  }

  // Returns false if the caller is native code or the VM.
  bool step() {
    const Address fp = activations_.frame().fp;
    activations_.next();
    handlers_entered_ = 0;
    if (!is_in_java()) return false;
    const Address next_fp = activations_.frame().fp;
    return next_fp == fp || next_fp == at_address<FrameLink>(fp)->caller_fp;
  }

  // Steps over `fillInStackTrace` and Throwable's constructor, which keep the object to themselves
  // unless an agent has changed them. Returns false if the frames are any others.
  bool leave_library() {
    while (step()) {
      const Method& method = activations_.method();
      if (method.predecessor != nullptr) return false;
      const bool is_throwables = method.holder == linker::well_known.throwable;
      if (is_throwables && method.is_constructor()) return step();
      if (!is_throwables && method.holder != null_pointer_class.if_loaded()) return false;
      if (method.name->text() != "fillInStackTrace") return false;
    }
    return false;
  }

  // `next` is what the current activation does with the exception.
  Reading follow(ObjectUses next) {
    Reading reading = Reading::kClass;
    while (!next.has(ObjectUses::kEscapes)) {
      if (next.has(ObjectUses::kAsksMessage)) reading = Reading::kMessage;
      if (next.has(ObjectUses::kThrown)) {
        next =
            next.has(ObjectUses::kReturned) ? kUnknownUses : uses_of_handler(Bci{next.thrown_at});
      } else if (next.has(ObjectUses::kReturned)) {
        next = uses_of_caller();
      } else {
        return reading;
      }
    }
    return Reading::kAnything;
  }

  ObjectUses uses_of_caller() {
    if (!step()) return kUnknownUses;
    const classfile::Instruction call{activations_.method().code().bytecode, activations_.bci()};
    return is_invoke(call.opcode()) ? uses(ObjectSource::kResult, call.bci()) : kUnknownUses;
  }

  ObjectUses uses_of_handler(Bci thrown_at) {
    if (++handlers_entered_ > kMaxHandlersPerActivation) return kUnknownUses;
    for (Bci bci = thrown_at;; bci = activations_.bci()) {
      const Method& method = activations_.method();
      for (const classfile::ExceptionHandler row : method.code().handlers) {
        if (!row.covers(bci)) continue;
        const Class* type = row.catch_type == 0
                                ? &thrown_
                                : linker::try_resolve_class(*method.version, row.catch_type);
        if (type == nullptr) return kUnknownUses;
        if (thrown_.is_subtype_of(*type)) return uses(ObjectSource::kCaught, row.handler);
      }
      if (!step()) return kUnknownUses;
    }
  }

  // An analysis costs more than a trace, so interpreted code gets none.
  ObjectUses uses(ObjectSource source, Bci bci) {
    if (activations_.frame().code->kind == CodeKind::kInterpreter) return kUnknownUses;
    return uses_in(activations_.method(), source, bci);
  }

  ActivationWalker activations_;
  const Class& thrown_;
  int handlers_entered_ = 0;
};

}  // namespace

Reading reading_of_raised(const Thread& thread, const Class& thrown) {
  return Lookahead{thread, thrown}.follow_raised();
}

bool reads_only_class(Method& method, Bci handler) {
  return !options().keep_named_locals && uses_in(method, ObjectSource::kCaught, handler).flags == 0;
}

bool may_read_trace(const Thread& thread, const Class& thrown) {
  const Reading reading = Lookahead{thread, thrown}.follow_constructed();
  if (reading != Reading::kMessage) return reading == Reading::kAnything;
  // Another `getMessage` may build its text from the trace, as NullPointerException's does.
  static Method& plain = *linker::find_declared_method(*linker::well_known.throwable, "getMessage",
                                                       "()Ljava/lang/String;");
  return plain.replacement != nullptr || select_method(thrown, plain, Dispatch::kVirtual) != &plain;
}

}  // namespace bromo::runtime
