// What the objects of java.lang.invoke stand for. The offsets are in
// layout/objects/pinned_fields.h.
#pragma once

#include "layout/metadata/method.h"
#include "layout/objects/pinned_fields.h"
#include "threads/thread.h"

namespace bromo::linker {

// Returns the target of a method's or constructor's MemberName, or null while it is unresolved.
inline Method* member_name_method(Ref member_name) {
  return member_name.field<Link<Method>>(kMemberNameTargetOffset);
}
inline Dispatch member_name_dispatch(Ref member_name) {
  return static_cast<Dispatch>(member_name.field<uint32_t>(kMemberNameDispatchOffset));
}

// Returns the method that invokeBasic calls, `form.vmentry`, or null if the form is not prepared
// yet.
Method* method_handle_entry(Ref method_handle);

// A compiler that folds the target depends on code::call_site_version.
void set_call_site_target(Thread& thread, Handle call_site, Handle target);

// Makes a ResolvedMethodName, for StackFrameInfo. The object keeps the method's class alive.
Throws<Handle> new_resolved_method_name(Thread& thread, Method& method);
inline Method& resolved_method_name_method(Ref name) {
  return *name.field<Link<Method>>(kResolvedMethodNameMethodOffset);
}

// --- The natives of MethodHandleNatives

// Fills in a MemberName from its class, name, type and kind. `caller` may be null. A speculative
// search returns false if there is no such method, which spares making an error.
Throws<bool> resolve_member_name(Thread& thread, Handle member_name, Class* caller,
                                 bool check_constraints, bool is_speculative);
// Fills in a MemberName from a member that reflection has found.
void init_member_name(Ref member_name, Method& method);
void init_member_name(Ref member_name, Field& field);
// Supplies the name and type if they are missing.
Throws<void> expand_member_name(Thread& thread, Handle member_name);
// Returns null unless the MemberName is a resolved field's.
Field* member_name_field(Ref member_name);

}  // namespace bromo::linker
