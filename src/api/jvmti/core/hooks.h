// The functions that go into ToolHooks, which describes them.
#pragma once

#include "threads/tool_hooks.h"

namespace bromo::jvmti {

void on_class_file_loading(Thread& thread, ClassFileChange& change);
void on_class_loaded(Thread& thread, Class& type, bool was_transformed);
void on_class_prepared(Thread& thread, Class& type);
void on_class_unloading(const Class& type);
void on_native_binding(Thread& thread, Method& method, Address& function);

void on_thread_started(Thread& thread);
void on_thread_ending(Thread& thread);
void on_thread_ended(Thread& thread);
void on_virtual_thread(Thread& thread, Handle virtual_thread, VirtualThreadStep step);
void on_continuation_yielding(Thread& thread);
void on_monitor(Thread& thread, MonitorEvent event, Handle object, int64_t detail);
void on_tool_request(Thread& thread, bool may_throw);

Address on_instruction(Thread& thread);
void on_method_entered(Thread& thread);
void on_method_returning(Thread& thread, uint64_t result);
bool holds_frame(Thread& thread);
void on_rebuilding_frame(Thread& thread, runtime::FrameValues& values);
void on_jni_field_access(Thread& thread, Field& field, Handle object, const void* value);

void on_exception_thrown(Thread& thread, Handle exception);
const Resumption* on_exception_in_frame(Thread& thread, Handle exception, bool is_caught);
void on_exception_leaving_native(Thread& thread);
void on_out_of_memory(Thread& thread, std::string_view message);

void on_object_allocated(const NoSafepoint& scope, Ref object, size_t bytes);
void on_collection_started();
void on_collection_finished();
void on_code_installed(const Code& code);
void on_code_freed(const Code& code);

}  // namespace bromo::jvmti
