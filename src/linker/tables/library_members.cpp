#include "linker/tables/library_members.h"

namespace bromo::library {

BootField class_module{class_class, "module"};
BootField class_protection_domain{class_class, "protectionDomain"};
BootField thread_name{thread_class, "name"};
BootField thread_interrupted{thread_class, "interrupted"};
BootField thread_holder{thread_class, "holder"};
BootField thread_holder_daemon{thread_holder_class, "daemon"};
BootField throwable_message{throwable_class, "detailMessage"};
BootField throwable_cause{throwable_class, "cause"};
BootField member_holder{member_name_class, "clazz"};
BootField member_name{member_name_class, "name"};
BootField member_type{member_name_class, "type"};
BootField member_flags{member_name_class, "flags"};
BootField method_type_result{method_type_class, "rtype"};
BootField method_type_parameters{method_type_class, "ptypes"};

}  // namespace bromo::library
