#include "api/jvmti/core/interpreting.h"

#include "baseline/baseline.h"
#include "code/installer.h"
#include "runtime/frames/debugged_frames.h"
#include "threads/safepoint.h"

namespace bromo::jvmti {
namespace {

std::vector<Code*> find_code(CodeKind kind, FunctionRef<bool(const Code&)> matches) {
  std::vector<Code*> found;
  code::for_each_code([&](Code& code) {
    if (code.kind == kind && matches(code)) found.push_back(&code);
  });
  return found;
}

}  // namespace

void invalidate_code(FunctionRef<bool(const Code&)> is_affected) {
  for (Code* code : find_code(CodeKind::kOptimized, is_affected)) code::invalidate(*code);
}

void invalidate_code_of(const Class& type) {
  invalidate_code([&](const Code& code) {
    return code.method->holder == &type ||
           std::ranges::find(code.classes, &type, &Link<Class>::get) != code.classes.end();
  });
}

void discard_all_code(Thread& self) {
  const auto any = [](const Code&) { return true; };
  invalidate_code(any);
  for (const Thread* thread = first_thread(); thread != nullptr; thread = thread->next) {
    interpret_frames(self, *thread, [](const Frame&) { return true; });
  }
  for (Code* code : find_code(CodeKind::kBaseline, any)) {
    code::retire(*code);
    // The method may have been told never to ask for code again.
    code->method->call_countdown = std::min(code->method->call_countdown, 0);
    code->method->loop_countdown = std::min(code->method->loop_countdown, 0);
  }
}

void interpret_frames(Thread& self, const ThreadRecord& stack,
                      FunctionRef<bool(const Frame&)> is_affected) {
  std::vector<Code*> optimized;
  Address callee_fp = stack.anchor;
  for (FrameWalker frames{stack}; !frames.done(); frames.next()) {
    const Frame& frame = frames.frame();
    if (frame.kind == FrameKind::kTemplate && baseline::is_compiled(frame) && is_affected(frame)) {
      runtime::move_to_interpreter(frame, *at_address<FrameLink>(callee_fp));
    } else if (frame.kind == FrameKind::kOptimized &&
               frame.code->state != CodeState::kInvalidated && is_affected(frame)) {
      optimized.push_back(frame.code);
    }
    callee_fp = frame.kind == FrameKind::kEntry ? EntryFrame::at(frame.fp).outer_anchor : frame.fp;
  }
  if (optimized.empty()) return;
  const WorldStop stop{self, "invalidate code"};
  for (Code* code : optimized) code::invalidate(*code);
}

bool runs_outdated_code(const Frame& frame) {
  if (frame.kind != FrameKind::kTemplate) return false;
  const Method& method = *frame.header().method;
  return method.probes != nullptr || frame.code != method.baseline_code;
}

}  // namespace bromo::jvmti
