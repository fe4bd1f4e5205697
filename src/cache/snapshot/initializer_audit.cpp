#include "cache/snapshot/initializer_audit.h"

#include <map>

#include "base/mutex.h"
#include "base/text.h"
#include "baseline/baseline.h"
#include "cache/snapshot/allow_list.h"
#include "classfile/bytecode_stream.h"
#include "layout/frames/frame_walker.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/linkage.h"
#include "linker/tables/strings.h"
#include "threads/tool_hooks.h"

namespace bromo::cache {
namespace {

constinit linker::BootClass system_class{"java/lang/System"};
linker::BootMethod get_property{system_class, "getProperty",
                                "(Ljava/lang/String;)Ljava/lang/String;"};

struct Reads {
  std::set<const Field*> statics;
  std::set<const Method*> calls;  // Native method calls, and lookups of properties.
};

struct Audit {
  Mutex mutex;
  std::map<const Class*, Reads> by_initializer;
  std::set<std::string> properties;
};

Audit& audit() {
  static auto* const instance = new Audit;
  return *instance;
}

template <typename Member>
std::string name_of(const Member& member) {
  return format("{}.{}", member.holder->name->text(), member.name->text());
}

bool is_initializer(const Method& method) { return method.name->text() == "<clinit>"; }

// The slot of the argument that names a system property, if the method looks one up.
std::optional<uint32_t> property_name_slot(const Method& method) {
  if (!method.name->text().ends_with("Property")) return std::nullopt;
  const std::string name = name_of(method);
  if (name == "java/util/Properties.getProperty") return 1;
  if (name == "jdk/internal/misc/VM.getSavedProperty") return 0;
  return std::nullopt;
}

// Returns the record of the innermost initialiser. Null outside any initialiser, in a method that
// is run again at each start, and below the lookup of a property, whose name stands for all that
// the lookup reads.
Reads* current_reads(ActivationWalker frames) {
  for (; !frames.done(); frames.next()) {
    const Method& method = frames.method();
    if (is_initializer(method)) return &audit().by_initializer[method.holder];
    if (property_name_slot(method) || is_setup_method(method)) break;
  }
  return nullptr;
}

// What a listed class learns outside its initialiser may stay in its caches, so that counts too.
bool works_for_listed_class(ActivationWalker frames) {
  for (; !frames.done(); frames.next()) {
    const Method& method = frames.method();
    const std::string_view name = method.name->text();
    const bool only_parses = name == "getBoolean" || name == "getInteger" || name == "getLong";
    if (!only_parses && is_on_allow_list(*method.holder)) return true;
    if (is_initializer(method)) break;
  }
  return false;
}

// Instructions are observed only inside initialisers, since that is slow.
void observe_calls(Thread& thread) { thread.traced_events = kTraceCalls | kOnlyInterpret; }

Address on_instruction(Thread& thread) {
  const TemplateFrame& frame = FrameWalker{thread}.frame().header();
  Method& method = *frame.method;
  const classfile::Instruction instruction{method.code().bytecode, frame.bci()};
  if (instruction.opcode() == classfile::Opcode::kReturn && is_initializer(method)) {
    ActivationWalker callers{thread};
    do {
      callers.next();
    } while (!callers.done() && !is_initializer(callers.method()));
    if (callers.done()) observe_calls(thread);
  }
  if (instruction.opcode() != classfile::Opcode::kGetstatic) return 0;
  if (const auto resolved =
          linker::resolve_field(thread, method, instruction.opcode(), instruction.pool_index())) {
    const MutexLock lock{audit().mutex};
    if (Reads* reads = current_reads(ActivationWalker{thread}))
      reads->statics.insert(resolved->field);
  }
  return 0;
}

void on_method_entered(Thread& thread) {
  ActivationWalker frames{thread};
  const Method& method = frames.method();
  const std::optional<uint32_t> name_slot = property_name_slot(method);
  if (!name_slot && !method.is_native() && !is_initializer(method)) return;
  const MutexLock lock{audit().mutex};
  if (is_initializer(method)) {
    audit().by_initializer.try_emplace(method.holder);
    thread.traced_events |= kTraceInstructions;
    return;
  }
  const Frame frame = frames.frame();
  frames.next();
  if (name_slot && works_for_listed_class(frames)) {
    const Ref name = Ref::from_bits(static_cast<uint32_t>(frame.slot(*name_slot)));
    audit().properties.insert(linker::string_to_utf8(name));
  } else if (Reads* reads = current_reads(frames)) {
    reads->calls.insert(&method);
  }
}

// `visited` ends the cycles in which classes read each other's fields.
std::string describe_varying_reads(const Class& type, std::set<const Class*>& visited) {
  if (!visited.insert(&type).second || type.linkage->initializer == nullptr) return "";
  const auto found = audit().by_initializer.find(&type);
  if (found == audit().by_initializer.end()) return " was not watched\n";
  std::string lines;
  for (const Method* callee : found->second.calls) {
    if (!is_same_in_every_run(name_of(*callee))) lines += format(" calls {}\n", name_of(*callee));
  }
  for (const Field* field : found->second.statics) {
    if (field->holder == &type || is_listed(*field->holder) ||
        is_same_in_every_run(name_of(*field)))
      continue;
    if (!field->is_final()) {
      lines += format(" reads {}\n", name_of(*field));
    } else if (const std::string cause = describe_varying_reads(*field->holder, visited);
               !cause.empty()) {
      lines += format(" reads {}, whose initialiser{}", name_of(*field),
                      cause.substr(0, cause.find('\n') + 1));
    }
  }
  return lines;
}

}  // namespace

void start_initializer_audit(Thread& thread) {
  tool_hooks.instruction = on_instruction;
  tool_hooks.method_entered = on_method_entered;
  tool_hooks.method_returning = [](Thread&, uint64_t) {};
  tool_hooks.holds_frame = [](Thread&) { return true; };
  tool_hooks.exception_in_frame = [](Thread&, Handle, bool) -> const Resumption* {
    return nullptr;
  };
  tool_hooks.exception_leaving_native = [](Thread&) {};
  tool_hooks.thread_started = observe_calls;
  // A Java agent's start resets what the thread traces.
  tool_hooks.class_prepared = [](Thread& thread, Class&) {
    if (thread.traced_events == 0) observe_calls(thread);
  };
  baseline::observe_instructions();
  observe_calls(thread);
}

std::string varying_reads_of(const Class& type) {
  std::set<const Class*> visited;
  const std::string reads = describe_varying_reads(type, visited);
  std::string lines;
  for (const std::string_view read : split(reads, '\n')) {
    if (!read.empty()) lines += format("The initialiser of {}{}\n", type.external_name(), read);
  }
  return lines;
}

Throws<std::string> varying_properties(Thread& thread) {
  std::string lines;
  for (const std::string& name : audit().properties) {
    const auto key = linker::new_string(thread, name);
    if (!key) return key.thrown();
    const auto value = get_property.call(thread, {*key});
    if (!value) return value.thrown();
    if (!value->as_handle().is_null())
      lines += format("A listed class reads the property {}\n", name);
  }
  return lines;
}

const std::set<std::string>& properties_read_by_listed_classes() { return audit().properties; }

}  // namespace bromo::cache
