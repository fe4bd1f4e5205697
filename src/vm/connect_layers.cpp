#include "vm/connect_layers.h"

#include "api/diagnostics/tables.h"
#include "api/jdk/vm_natives.h"
#include "api/jfr/jfr.h"
#include "api/jni/tables.h"
#include "api/metrics/collections.h"
#include "api/profiler/commands.h"
#include "code/code_roots.h"
#include "codegen/stub_generator.h"
#include "heap/heap.h"
#include "layout/frames/frame_walker.h"
#include "linker/loading/unloading.h"
#include "linker/tables/hooks.h"
#include "runtime/continuations/continuations.h"
#include "runtime/frames/exceptions.h"
#include "runtime/hooks.h"
#include "runtime/monitors/monitors.h"
#include "threads/stubs.h"
#include "vm/signals/error_actions.h"
#include "vm/tiering/compile_queue.h"
#include "vm/tiering/tiering.h"
#include "vm/tiering/warm_start.h"

namespace bromo::vm {

void connect_layers() {
  thaw_older_frames = runtime::thaw_next_segment;

  hooks.raise = runtime::raise_error;
  hooks.thread_attached = heap::attach_thread;
  hooks.thread_detaching = heap::detach_thread;
  hooks.process_stack = heap::process_stack;
  hooks.jni_functions = jni::function_table();

  heap::hooks = {
      .visit_movable_constants = code::visit_movable_constants,
      .find_movable_constants = code::find_movable_constants,
      .pass_over_live_code = code::pass_over_live_code,
      .mark_from_code = code::mark_from_code,
      .sweep_code = code::sweep_code,
      .visit_all_constants = code::visit_all_constants,
      .visit_root_classes = linker::visit_root_classes,
      .unlink_dead_classes = linker::unlink_dead_classes,
      .forget_dead_classes = linker::forget_next_dead_classes,
      .free_dead_classes = linker::free_next_dead,
      .collection_ended = metrics::collection_ended,
  };

  linker::linker_hooks = {
      .enter_monitor = runtime::enter_monitor,
      .release_locks_above = runtime::release_locks_above,
      .class_initializing = prepare_for_first_use,
  };

  runtime::runtime_hooks = {
      .method_is_hot = method_is_hot,
      .loop_is_hot = loop_is_hot,
      .code_was_retired = code_was_retired,
      .hot_calls_changed = hot_calls_changed,
      .find_vm_native = api::find_vm_native,
      .compile_native_wrapper = codegen::compile_native_wrapper,
      .out_of_memory = act_on_out_of_memory,
      .thread_exiting = jni::release_thread_state,
  };

  recorder_hooks = jfr::hooks();

  static constexpr commands::Table kCommandTables[] = {
      diagnostics::agent_commands,
      diagnostics::class_commands,
      diagnostics::code_commands,
      diagnostics::metadata_commands,
      diagnostics::native_memory_commands,
      diagnostics::process_commands,
      diagnostics::report_commands,
      queue_commands,
      diagnostics::heap_commands,
      diagnostics::thread_commands,
      diagnostics::vm_commands,
      profiler::profiler_commands,
      jfr::recorder_commands,
  };
  commands::tables = kCommandTables;
}

}  // namespace bromo::vm
