// RedefineClasses and RetransformClasses. Every class is checked before any is changed.

#include "linker/redefinition.h"
#include "layout/metadata/loader.h"

#include <tsl/robin_set.h>

#include <ranges>

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/events.h"
#include "api/jvmti/core/interpreting.h"
#include "api/jvmti/debugging/probes.h"
#include "api/jvmti/inspection/classes.h"
#include "api/jvmti/instrumentation/class_events.h"
#include "api/jvmti/instrumentation/redefinition.h"
#include "base/log/log.h"
#include "base/options/options.h"
#include "classfile/format/parser.h"
#include "heap/access.h"
#include "linker/loading/recorder_edits.h"
#include "linker/resolution/linking.h"
#include "linker/tables/library_members.h"
#include "threads/blocking_mutex.h"
#include "threads/recorder_hooks.h"

namespace bromo::jvmti {
namespace {

using linker::Incompatibility;

constinit linker::BootClass out_of_memory_class{"java/lang/OutOfMemoryError"};

struct Redefinition {
  Class* type;
  std::span<const uint8_t> bytes;    // Empty for a retransformation.
  std::vector<uint8_t> own_bytes{};  // What a retransformation starts from.
  ClassFileChange change{};
  classfile::ClassFile file{};
  Class* keeper = nullptr;
  linker::PreparedVersion version{};
  linker::RecorderEdits recorder_edits{};
};

// Keeps other threads from redefining the same classes, whose agents would then miss a version.
class Claim : Immovable {
 public:
  Claim(Thread& thread, const std::vector<Redefinition>& wanted)
      : thread_{thread}, wanted_{wanted} {
    const BlockingLock lock{thread, mutex_};
    while (clashes()) lock.wait(released_);
    next_ = std::exchange(newest_, this);
  }

  ~Claim() {
    const BlockingLock lock{thread_, mutex_};
    Claim** link = &newest_;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    released_.notify_all();
  }

 private:
  bool clashes() const {
    for (const Claim* other = newest_; other != nullptr; other = other->next_) {
      const auto shared = std::ranges::find_first_of(wanted_, other->wanted_, {},
                                                     &Redefinition::type, &Redefinition::type);
      if (&other->thread_ != &thread_ && shared != wanted_.end()) return true;
    }
    return false;
  }

  static inline constinit Mutex mutex_;
  static inline constinit ConditionVariable released_;
  static inline Claim* newest_ = nullptr;

  Thread& thread_;
  const std::vector<Redefinition>& wanted_;
  Claim* next_ = nullptr;
};

jvmtiError error_for(Incompatibility problem) {
  switch (problem) {
    case Incompatibility::kNone: return JVMTI_ERROR_NONE;
    case Incompatibility::kName: return JVMTI_ERROR_NAMES_DONT_MATCH;
    case Incompatibility::kHierarchy: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    case Incompatibility::kClassModifiers:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    case Incompatibility::kClassAttribute:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    case Incompatibility::kFields: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
    case Incompatibility::kMethodAdded: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
    case Incompatibility::kMethodDeleted:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
    case Incompatibility::kMethodModifiers:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
    case Incompatibility::kObjectConstructor: return JVMTI_ERROR_UNMODIFIABLE_CLASS;
  }
  BROMO_UNREACHABLE();
}

jvmtiError prepare(Thread& thread, Redefinition& redefinition) {
  auto& [type, bytes, own_bytes, change, file, keeper, next_version, recorder_edits] = redefinition;
  const auto failure_to_link = [&] {
    return out_of_memory_class.is_instance(thread.pending_exception)
               ? JVMTI_ERROR_OUT_OF_MEMORY
               : JVMTI_ERROR_FAILS_VERIFICATION;
  };
  const auto prepared = linker::prepare_keeper(thread, *type);
  if (!prepared) return JVMTI_ERROR_OUT_OF_MEMORY;
  keeper = *prepared;

  // An agent hears that the class is prepared before a retransformation, but after new bytes.
  const bool is_retransformation = bytes.data() == nullptr;
  if (is_retransformation && !linker::link_class(thread, *type)) return failure_to_link();
  const ClassVersion& version = linker::hold_version(thread, *type);
  if (is_retransformation) {
    own_bytes = version.untransformed.empty()
                    ? version.write_class_file()
                    : std::vector(version.untransformed.begin(), version.untransformed.end());
    bytes = own_bytes;
  }
  change = {type->loader, type->name->text(),
            thread.handle(library::class_protection_domain.get(heap::mirror_of(*type))), bytes};
  transform_class_file(thread, change, type, is_retransformation);

  const classfile::ParseOptions parsing{.expected_name = change.name,
                                        .enable_preview = options().enable_preview};
  if (const auto failure = classfile::parse(
          change.new_bytes.empty() ? change.bytes : change.new_bytes, parsing, file)) {
    // As on HotSpot, which leaves this fault of a boot class to the verifier.
    if (failure->kind == classfile::FailureKind::kMissingCode && type->loader->is_boot()) {
      return JVMTI_ERROR_FAILS_VERIFICATION;
    }
    return failure->kind == classfile::FailureKind::kUnsupportedClassVersionError
               ? JVMTI_ERROR_UNSUPPORTED_VERSION
               : JVMTI_ERROR_INVALID_CLASS_FORMAT;
  }
  if (type->super != nullptr &&
      recorder_edits.apply(thread, change, *type->super, type, parsing, file))
    return JVMTI_ERROR_INVALID_CLASS_FORMAT;
  if (!linker::link_class(thread, *type)) return failure_to_link();
  if (const jvmtiError error = error_for(linker::find_incompatibility(*type, file))) return error;
  const bool is_valid =
      options().verification == Verification::kNone || linker::verify_file(thread, *type, file);
  return is_valid ? JVMTI_ERROR_NONE : failure_to_link();
}

jvmtiError redefine_all(Thread& thread, std::vector<Redefinition>& redefinitions) {
  if (redefinitions.empty()) return JVMTI_ERROR_NONE;
  for (const Redefinition& each : redefinitions) {
    if (!is_modifiable(*each.type)) return JVMTI_ERROR_UNMODIFIABLE_CLASS;
  }
  const int64_t start = recorder_clock();
  const Claim claim{thread, redefinitions};
  for (Redefinition& each : redefinitions) {
    if (const jvmtiError error = prepare(thread, each)) return error;
  }
  for (const Redefinition& each : redefinitions) let_module_read_agents(thread, *each.type);

  // Of two versions of one class, only the last would ever run.
  tsl::robin_set<const Class*> seen;
  for (Redefinition& each : std::views::reverse(redefinitions)) {
    if (!seen.insert(each.type).second) continue;
    const auto version = linker::prepare_version(thread, *each.type, *each.keeper, each.file,
                                                 each.change.untransformed);
    if (!version) return JVMTI_ERROR_OUT_OF_MEMORY;
    each.version = *version;
  }

  reconfigure(&thread, [&] {
    for (const Redefinition& each : redefinitions) {
      if (each.version.version == nullptr) continue;
      linker::redefine_class(*each.type, each.version, each.file);
      invalidate_code_of(*each.type);
      probe_redefined_class(thread, *each.type);
      log(LogTag::kClassLoad, "{} source: an agent's redefinition", each.type->external_name());
    }
  });
  if (recorder_is_awake()) {
    const std::vector<const Class*> classes{seen.begin(), seen.end()};
    recorder_hooks.classes_redefined(thread, classes, !redefinitions[0].own_bytes.empty(), start);
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError redefine(Call& call, jint count, const jvmtiClassDefinition& definitions) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> redefinitions;
  for (const auto& [mirror, size, bytes] : std::span(&definitions, count)) {
    if (const jvmtiError error = Argument<Class&>::check(mirror)) return error;
    if (size <= 0) return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    if (bytes == nullptr) return JVMTI_ERROR_NULL_POINTER;
    redefinitions.push_back({&Argument<Class&>::convert(mirror), std::span(bytes, size)});
  }
  return redefine_all(call.thread(), redefinitions);
}

jvmtiError retransform(Call& call, jint count, const jclass& classes) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> redefinitions;
  for (const jclass mirror : std::span(&classes, count)) {
    if (const jvmtiError error = Argument<Class&>::check(mirror)) return error;
    redefinitions.push_back({&Argument<Class&>::convert(mirror), {}});
  }
  return redefine_all(call.thread(), redefinitions);
}

}  // namespace

int retransform_classes(Thread& thread, std::span<Class* const> classes) {
  std::vector<Redefinition> redefinitions;
  for (Class* type : classes) redefinitions.push_back({type, {}});
  return redefine_all(thread, redefinitions);
}

void add_redefinition_functions(FunctionTable& table) {
  offer<redefine, During::kLive, Can::kRedefine>(table.RedefineClasses);
  offer<retransform, During::kLive, Can::kRetransform>(table.RetransformClasses);
}

}  // namespace bromo::jvmti
