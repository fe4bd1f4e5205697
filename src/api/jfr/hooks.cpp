#include "api/jfr/events/allocation_samples.h"
#include "api/jfr/events/hook_events.h"
#include "api/jfr/jfr.h"
#include "api/jfr/module/event_classes.h"
#include "api/jfr/module/event_writer.h"
#include "api/jfr/module/method_tracing.h"
#include "api/jfr/module/natives.h"
#include "api/jfr/store/constants.h"

namespace bromo::jfr {
namespace {

// The library's instrumenter loads classes too. A class of events among those is instrumented
// later.
void instrument(Thread& thread, Instrumentation& instrumentation) {
  static constinit thread_local bool is_instrumenting = false;
  if (std::exchange(is_instrumenting, true)) return;
  const HandleScope scope{thread};
  instrument_event_class(thread, instrumentation);
  instrument_traced_methods(thread, instrumentation);
  is_instrumenting = false;
}

void on_definition(Thread& thread, Class& type, uint64_t id) {
  if (!type.loader->is_boot()) note_loader(StoreLock{}, *type.loader);
  if (id != 0) {
    const HandleScope scope{thread};
    publish_traced_methods(thread, type, id);
  }
  report_definition(thread, type);
}

void on_dying_class(const Class& type) {
  emit_allocation_samples();
  report_unloading(type);
  const uint64_t id = forget_class(StoreLock{}, type);
  forget_event_class(type, id);
  forget_traced_class(id);
}

}  // namespace

RecorderHooks hooks() {
  RecorderHooks table{
      .find_native = find_native,
      .instrument = instrument,
      .class_defined = on_definition,
      .class_initializing = register_if_wanted,
      .class_created = [](const Class& type,
                          uint64_t id) { assign_class_id(StoreLock{}, type, id); },

      .class_dying = on_dying_class,
      .loader_dying = [](const Loader& loader) { forget_loader(StoreLock{}, loader); },
      .thread_ending =
          [](Thread& thread) {
            report_thread_end(thread);
            release_event_writer();
          },
  };
  for (const auto connect :
       {connect_allocation_events, connect_class_events, connect_code_events,
        connect_collection_events, connect_deprecation_events, connect_phase_events,
        connect_thread_events, connect_vm_events, connect_waiting_events})
    connect(table);
  return table;
}

}  // namespace bromo::jfr
