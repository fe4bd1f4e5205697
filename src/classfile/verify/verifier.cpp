// Chooses how a class is verified, and runs that over its methods.
#include "classfile/verify/verifier.h"

#include "classfile/verify/static_constraints.h"
#include "classfile/verify/strategies.h"
#include "classfile/version.h"

namespace bromo::classfile {
namespace {

std::optional<Failure> verify_methods(TypeSystem& types, Strategy strategy) {
  Verdict& verdict = types.verdict();
  // Most classes fit in one arena; a fresh one now and then bounds what a large class takes.
  constexpr size_t kArenaLimit = 256 * kKiB;
  std::optional<Arena> arena;
  for (const MethodInfo& method : types.file().methods) {
    if (method.code_offset == 0) continue;
    if (!arena || arena->reserved_bytes() > kArenaLimit) arena.emplace();
    verdict.enter_method(method, strategy);
    const SlotSet starts = check_static_constraints(*arena, types.file().body(method), verdict);
    if (verdict.has_failed()) break;
    if (strategy == Strategy::kTypeChecking) {
      check_variable_ranges(types.file().body(method), starts, verdict);
      check_types(*arena, types, method, starts);
    } else {
      infer_types(*arena, types, method);
    }
    if (verdict.has_failed()) break;
  }
  return verdict.take();
}

}  // namespace

std::optional<Failure> verify(const ClassFile& file, ClassHierarchy& hierarchy) {
  Verdict verdict{file};
  TypeSystem types{file, hierarchy, verdict};
  if (file.major_version < kJava6) return verify_methods(types, Strategy::kInference);
  auto failure = verify_methods(types, Strategy::kTypeChecking);
  if (!failure || file.major_version > kJava6 || verdict.is_final()) return failure;
  // Tools of the Java 6 era left stack maps out, or stale.
  auto second = verify_methods(types, Strategy::kInference);
  if (second) second->message = failure->message + "  Without stack maps:\n" + second->message;
  return second;
}

}  // namespace bromo::classfile
