// The program's calls of the class library's deprecated methods.
#include "api/jfr/events/deprecations.h"

#include <map>

#include "api/jfr/events/hook_events.h"
#include "api/jfr/store/event.h"
#include "linker/loaders/member_ids.h"
#include "linker/loaders/modules.h"

namespace bromo::jfr {
namespace {

struct Call {
  Bci bci;
  int64_t ticks;
  bool is_for_removal;
};

// By the caller, and the target.
using Calls = std::map<std::pair<linker::MemberId, linker::MemberId>, Call>;

constinit Mutex mutex;

Calls& calls() {
  static auto* const instance = new Calls;
  return *instance;
}

bool is_of_library(const Method& method) {
  return method.holder->loader->is_permanent() && linker::is_jdk_module(module_of(*method.holder));
}

void on_link(Method& caller, Bci bci, Method& target) {
  if (caller.holder->loader->is_boot() || !is_of_library(target) || is_of_library(caller)) return;
  target.attributes().for_each_annotation(target.pool(), [&](classfile::Annotation annotation) {
    if (annotation.type != "Ljava/lang/Deprecated;") return;
    const MutexLock lock{mutex};
    calls().try_emplace({linker::id_of(caller), linker::id_of(target)},
                        Call{bci, ticks_now(), annotation.first_boolean.value_or(false)});
  });
}

}  // namespace

void emit_deprecated_calls(Thread& thread) {
  const HandleScope scope{thread};
  const bool wants_all = load_relaxed(settings_of(Type::kDeprecatedInvocation).level) != 0;
  const MutexLock lock{mutex};
  std::erase_if(calls(), [&](const auto& entry) {
    return !linker::hold_member(thread, entry.first.first) ||
           !linker::hold_member(thread, entry.first.second);
  });
  for (const auto& [methods, call] : calls()) {
    if (!wants_all && !call.is_for_removal) continue;
    const sampler::StackFrame frame{&linker::method_of(methods.first),
                                    static_cast<uint16_t>(call.bci),
                                    sampler::FrameTier::kInterpreted};
    emit(Type::kDeprecatedInvocation, Interval::now(),
         {{"stackTrace", StackTrace{{&frame, 1}, true}},
          {"method", &linker::method_of(methods.second)},
          {"invocationTime", call.ticks},
          {"forRemoval", call.is_for_removal}});
  }
}

void connect_deprecation_events(RecorderHooks& hooks) { hooks.call_linked = on_link; }

}  // namespace bromo::jfr
