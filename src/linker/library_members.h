// The library's classes and fields that several files use. Any other is named where it is used.
#pragma once

#include "linker/boot_members.h"

namespace bromo::library {

using linker::BootClass;
using linker::BootField;

inline constinit BootClass class_class{"java/lang/Class"};
inline constinit BootField class_module{class_class, "module"};
inline constinit BootField class_protection_domain{class_class, "protectionDomain"};

inline constinit BootClass class_loader_class{"java/lang/ClassLoader"};

inline constinit BootClass thread_class{"java/lang/Thread"};
inline constinit BootField thread_name{thread_class, "name"};
inline constinit BootField thread_interrupted{thread_class, "interrupted"};
inline constinit BootField thread_holder{thread_class, "holder"};

inline constinit BootClass thread_holder_class{"java/lang/Thread$FieldHolder"};
inline constinit BootField thread_holder_daemon{thread_holder_class, "daemon"};

inline constinit BootClass throwable_class{"java/lang/Throwable"};
inline constinit BootField throwable_message{throwable_class, "detailMessage"};
inline constinit BootField throwable_cause{throwable_class, "cause"};

inline constinit BootClass member_name_class{"java/lang/invoke/MemberName"};
inline constinit BootField member_holder{member_name_class, "clazz"};
inline constinit BootField member_name{member_name_class, "name"};
inline constinit BootField member_type{member_name_class, "type"};
inline constinit BootField member_flags{member_name_class, "flags"};

inline constinit BootClass method_handle_class{"java/lang/invoke/MethodHandle"};

inline constinit BootClass method_type_class{"java/lang/invoke/MethodType"};
inline constinit BootField method_type_result{method_type_class, "rtype"};
inline constinit BootField method_type_parameters{method_type_class, "ptypes"};

inline constinit BootClass modules_class{"jdk/internal/module/Modules"};

}  // namespace bromo::library
