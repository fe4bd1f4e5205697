// From a class, a name and a descriptor to a member that the caller may use (JVMS 5.4.3.2 to
// 5.4.3.4). Instructions, method handle constants and MemberNames all come through here.
#pragma once

#include <string_view>

#include "classfile/constant_pool.h"
#include "layout/metadata/method.h"
#include "threads/thread.h"

namespace bromo::linker {

using classfile::ReferenceKind;

struct MemberQuery {
  Class* named;
  std::string_view name;
  std::string_view descriptor;
};

// Like `find_method`, but falls back on the signature-polymorphic method of that name.
Method* find_member_method(const MemberQuery& query);

// Each function returns null on failure. With a thread, an exception is then pending. Without a
// thread, nothing is loaded or thrown and no safepoint is reached.
class MemberResolver {
 public:
  // Without a caller, there are no checks of access or loader constraints.
  MemberResolver(Thread* thread, Class* caller, bool check_constraints = true)
      : thread_{thread}, caller_{caller}, check_constraints_{check_constraints} {}

  Field* field(const MemberQuery& query);
  // Runs only the last step of `field`: imposes the loader constraints on the field's type.
  Field* constrain(const MemberQuery& query, Field& field);

  // `kind` is one of the invoking kinds. A signature-polymorphic method is found as it is declared.
  Method* method(const MemberQuery& query, ReferenceKind kind, bool is_interface_reference);

  // Returns the method that an invokespecial of the resolved method calls.
  Method* special_target(const MemberQuery& query, Method& resolved);

  template <typename... Args>
  std::nullptr_t fail(Error error, FormatString<Args...> pattern, const Args&... args) {
    if (thread_ != nullptr) static_cast<void>(thread_->raise(error, pattern, args...));
    return nullptr;
  }

 private:
  enum class Verdict : uint8_t { kAllowed, kDenied, kUndecided };

  Method* look_up(const MemberQuery& query, ReferenceKind kind, bool is_interface_reference);
  Verdict judge_access(const Class& named, Class& holder, uint16_t access);
  std::string explain_denial(Class& holder, uint16_t access);
  Method* check_access(const MemberQuery& query, Method& method);
  Method* constrain(const MemberQuery& query, Method& method);

  Thread* thread_;
  Class* caller_;
  bool check_constraints_;
};

// Whether the method is invokeBasic or a linkTo method.
bool is_handle_primitive(const Method& declared);
// Returns the method that stands for the primitive `declared` with that descriptor, or null if the
// metadata space is full.
Method* handle_primitive_for(const Method& declared, std::string_view descriptor);
void reset_handle_primitive_entries();

}  // namespace bromo::linker
