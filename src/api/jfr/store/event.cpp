#include "api/jfr/store/event.h"

#include "layout/flight_chunk.h"
#include "runtime/threads/java_threads.h"

namespace bromo::jfr {

sampler::StackStyle stack_style() { return {load_relaxed(settings.stack_depth), true, false}; }

void emit(Thread& thread, Type type, Interval interval, Fields fields) {
  if (!is_wanted(type, interval.duration())) return;
  const Ref java_thread = thread.current_thread;
  const int64_t java_id = java_thread.is_null() ? 0 : runtime::thread_id_of(java_thread);
  if (is_excluded(java_id)) return;
  const ThreadIdentity system = java_id == 0 ? own_system_identity() : ThreadIdentity{};
  sampler::Stack stack;
  const bool has_stack = load_relaxed(settings_of(type).has_stack_trace);
  if (has_stack) stack.take(thread, nullptr, stack_style());
  emit(StoreLock{}, type, interval, fields,
       {{"eventThread", java_id == 0 ? Value{&system} : JavaThread{java_thread}},
        {"stackTrace", has_stack ? trace_of(stack) : Value{}}});
}

void emit(Type type, Interval interval, Fields fields) {
  if (is_wanted(type, interval.duration())) emit(StoreLock{}, type, interval, fields);
}

void emit(const StoreLock& lock, Type type, Interval interval, Fields fields, Fields more) {
  if (!is_wanted(type, interval.duration()) || !is_recording()) return;
  const TypeSchema& schema = *schema_of(type);
  const auto from_more = [&](FieldName name) {
    const Value* found = value_named(more, name);
    return NamedValue{name, found == nullptr ? Value{} : *found};
  };
  // The lock guards these two, which keep their memory.
  [[clang::no_destroy]] static std::string body;
  [[clang::no_destroy]] static std::string event;
  body.clear();
  event.clear();
  put_varint(body, schema.id);
  put_fields(lock, body, schema, fields,
             {{"startTime", interval.start},
              {"duration", interval.duration()},
              from_more("eventThread"),
              from_more("stackTrace")});
  put_event(event, body);
  append_event(lock, event);
}

}  // namespace bromo::jfr
