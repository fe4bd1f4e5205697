// The library's classes and fields that several files use. Any other member is named where it is
// used.
#pragma once

#include "linker/tables/boot_members.h"

namespace bromo::library {

using linker::BootClass;
using linker::BootField;

inline constinit BootClass class_class{"java/lang/Class"};
extern BootField class_module;
extern BootField class_protection_domain;

inline constinit BootClass class_loader_class{"java/lang/ClassLoader"};

inline constinit BootClass thread_class{"java/lang/Thread"};
extern BootField thread_name;
extern BootField thread_interrupted;
extern BootField thread_holder;

inline constinit BootClass thread_holder_class{"java/lang/Thread$FieldHolder"};
extern BootField thread_holder_daemon;

inline constinit BootClass throwable_class{"java/lang/Throwable"};
extern BootField throwable_message;
extern BootField throwable_cause;

inline constinit BootClass member_name_class{"java/lang/invoke/MemberName"};
extern BootField member_holder;
extern BootField member_name;
extern BootField member_type;
extern BootField member_flags;

inline constinit BootClass method_handle_class{"java/lang/invoke/MethodHandle"};

inline constinit BootClass method_type_class{"java/lang/invoke/MethodType"};
extern BootField method_type_result;
extern BootField method_type_parameters;

inline constinit BootClass modules_class{"jdk/internal/module/Modules"};

}  // namespace bromo::library
