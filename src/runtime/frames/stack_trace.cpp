// A backtrace is a long[] of TraceEntry: the origin, then the trace. If a method in it could be
// unloaded, it is instead an Object[] of that array and the mirrors that must stay alive.
#include "runtime/frames/stack_trace.h"

#include <algorithm>

#include "base/options/options.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "layout/frames/carrier_view.h"
#include "layout/metadata/loader.h"
#include "linker/loaders/loaders.h"
#include "linker/redefinition.h"
#include "linker/tables/library_members.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"
#include "runtime/objects/reflection.h"
#include "runtime/threads/thread_stacks.h"

namespace bromo::runtime {
namespace {

using linker::BootClass;
using linker::BootField;

BootField backtrace_field{library::throwable_class, "backtrace"};
BootField depth_field{library::throwable_class, "depth"};

constinit BootClass element_class{"java/lang/StackTraceElement"};
BootField class_object_field{element_class, "declaringClassObject"};
BootField class_name_field{element_class, "declaringClass"};
BootField loader_name_field{element_class, "classLoaderName"};
BootField module_name_field{element_class, "moduleName"};
BootField module_version_field{element_class, "moduleVersion"};
BootField method_name_field{element_class, "methodName"};
BootField file_name_field{element_class, "fileName"};
BootField line_number_field{element_class, "lineNumber"};

BootField name_of_loader{library::class_loader_class, "name"};

constinit BootClass method_class{"java/lang/reflect/Method"};
constinit BootClass method_accessor_class{"jdk/internal/reflect/MethodAccessorImpl"};

static_assert(sizeof(TraceEntry) == sizeof(int64_t));
constexpr int32_t kReservedDepth = 32;

// The frames that only fill in or construct the throwable are no part of its trace.
void skip_making_of(const Class& thrown, ActivationWalker& activations) {
  for (const std::string_view name : {"fillInStackTrace", "<init>"}) {
    while (!activations.done() && activations.method().name->text() == name &&
           thrown.is_subtype_of(*activations.method().holder)) {
      activations.next();
    }
  }
}

// The entries of a trace while it is recorded, and the classes that must stay alive for them.
class Recording : Immovable {
 public:
  void add(Method& method, Bci bci) {
    if (end_ == limit_) [[unlikely]]
      grow();
    // Copying a whole entry would wait for the stores of its halves.
    end_->method = &method;
    end_->bci = bci;
    ++end_;
    // Recursion repeats a class, so a class that was just seen is not listed again.
    const Class& keeper = method.keeper();
    if (&keeper == std::exchange(latest_keeper_, &keeper) || !can_be_unloaded(keeper)) return;
    if (unloadable.empty() || unloadable.back() != &keeper) unloadable.push_back(&keeper);
  }

  void add_visible(ActivationWalker& activations, size_t max_depth) {
    for (; !activations.done() && entries().size() < max_depth; activations.next()) {
      if (!is_hidden_frame(activations.method())) add(activations.method(), activations.bci());
    }
  }

  std::span<const TraceEntry> entries() const { return {begin_, end_}; }

  bool has_origin = false;  // Whether the first entry is where the throwable was made.
  std::vector<const Class*> unloadable;

 private:
  [[gnu::noinline]] void grow() {
    const size_t count = entries().size();
    std::vector<TraceEntry> larger(4 * count);
    std::ranges::copy(entries(), larger.begin());
    many_ = std::move(larger);
    begin_ = many_.data();
    end_ = begin_ + count;
    limit_ = begin_ + many_.size();
  }

  TraceEntry few_[128];
  std::vector<TraceEntry> many_;
  TraceEntry* begin_ = few_;
  TraceEntry* end_ = few_;
  TraceEntry* limit_ = std::end(few_);
  const Class* latest_keeper_ = nullptr;
};

void record_backtrace(const Thread& thread, const Class& thrown, size_t depth, Recording& trace) {
  ActivationWalker activations{thread};
  skip_making_of(thrown, activations);
  trace.has_origin = !activations.done() && !is_hidden_frame(activations.method());
  trace.add_visible(activations, depth);
  if (options().show_carrier_frames && has_virtual_frames(thread)) {
    ActivationWalker carrier{carrier_view(thread)};
    trace.add_visible(carrier, depth);
  }
}

std::span<TraceEntry> entries_of(Ref backtrace) {
  const bool is_wrapped = class_of(backtrace).kind == ClassKind::kReferenceArray;
  return heap::elements<TraceEntry>(is_wrapped ? heap::load_element(backtrace, 0) : backtrace);
}

Throws<Handle> allocate_backtrace(Thread& thread, int32_t depth, int32_t mirror_count) {
  const auto entries =
      heap::allocate_array(thread, linker::primitive_array_class(ValueKind::kLong), depth + 1);
  if (!entries || mirror_count == 0) return entries;
  const auto wrapper =
      heap::allocate_array(thread, *linker::well_known.object_array, mirror_count + 1);
  if (wrapper) heap::store_element(*wrapper, 0, *entries);
  return wrapper;
}

void store_backtrace(Ref throwable, Ref backtrace, const Recording& trace) {
  const std::span<const TraceEntry> entries = trace.entries();
  const std::span<TraceEntry> stored = entries_of(backtrace);
  if (trace.has_origin && !entries.empty()) stored[0] = entries[0];
  std::ranges::copy(entries, stored.begin() + 1);
  size_t index = 1;
  for (const Class* keeper : trace.unloadable)
    heap::store_element(backtrace, index++, keeper->mirror);
  backtrace_field.set(throwable, backtrace);
  depth_field.at<int32_t>(throwable) = static_cast<int32_t>(entries.size());
}

std::optional<std::string_view> text_of(const Symbol* symbol) {
  return symbol == nullptr ? std::nullopt : std::optional{symbol->text()};
}

}  // namespace

bool is_hidden_frame(const Method& method) {
  return method.is_hidden && !options().show_hidden_frames;
}

void fill_in_stack_trace(Thread& thread, Handle throwable) {
  const HandleScope scope{thread};
  Recording trace;
  record_backtrace(thread, heap::type_of(throwable), options().max_stack_trace_depth, trace);

  const bool was_raising = std::exchange(thread.is_raising_out_of_memory, true);
  const auto backtrace = allocate_backtrace(thread, static_cast<int32_t>(trace.entries().size()),
                                            static_cast<int32_t>(trace.unloadable.size()));
  thread.is_raising_out_of_memory = was_raising;
  if (backtrace) return store_backtrace(throwable.peek(), backtrace->peek(), trace);
  thread.take_exception();
  backtrace_field.set(throwable, {});
  depth_field.at<int32_t>(throwable.peek()) = 0;
}

Throws<void> reserve_stack_trace(Thread& thread, Handle throwable) {
  const auto backtrace = allocate_backtrace(thread, kReservedDepth, kReservedDepth);
  if (!backtrace) return backtrace.thrown();
  backtrace_field.set(throwable, *backtrace);
  return {};
}

void fill_in_reserved_trace(Thread& thread, Handle throwable) {
  const size_t depth = std::min<size_t>(kReservedDepth, options().max_stack_trace_depth);
  Recording trace;
  record_backtrace(thread, class_of(throwable.peek()), depth, trace);
  store_backtrace(throwable.peek(), backtrace_field.get(throwable.peek()), trace);
}

std::span<const TraceEntry> backtrace_of(Ref throwable) {
  const Ref backtrace = backtrace_field.get(throwable);
  if (backtrace.is_null()) return {};
  return entries_of(backtrace).subspan(1, depth_field.at<int32_t>(throwable));
}

TraceEntry origin_of(Ref throwable) {
  const Ref backtrace = backtrace_field.get(throwable);
  return backtrace.is_null() ? TraceEntry{} : entries_of(backtrace)[0];
}

Throws<void> describe_backtrace(Thread& thread, Handle backtrace, Handle elements) {
  for (int32_t i = 0; i < heap::array_length(elements); ++i) {
    const HandleScope scope{thread};
    const TraceEntry entry = entries_of(backtrace.peek())[i + 1];
    const auto described = describe_entry(thread, entry, heap::load_element(thread, elements, i));
    if (!described) return described;
  }
  return {};
}

Throws<void> describe_entry(Thread& thread, TraceEntry entry, Handle element) {
  const Class& holder = *entry.method->holder;
  const auto class_name = class_name_string(thread, holder);
  if (!class_name) return class_name.thrown();
  class_name_field.set(element, *class_name);
  class_object_field.set(element.peek(), holder.mirror);
  line_number_field.at<int32_t>(element.peek()) = line_of(entry);
  if (const Ref loader = linker::loader_object(*holder.loader); !loader.is_null()) {
    loader_name_field.set(element.peek(), name_of_loader.get(loader));
  }

  linker::hold_version(thread, holder);  // For the name of its source file.
  const std::pair<BootField*, std::optional<std::string_view>> texts[] = {
      {&method_name_field, entry.method->name->text()},
      {&file_name_field, source_file_of(holder)},
      {&module_name_field, text_of(module_of(holder).name)},
      {&module_version_field, text_of(module_of(holder).version)},
  };
  for (const auto& [field, text] : texts) {
    if (!text) continue;
    const auto string = linker::intern_string(thread, *text);
    if (!string) return string.thrown();
    field->set(element, *string);
  }
  return {};
}

std::vector<TraceEntry> capture_stack(Thread& thread, const ThreadRecord& target,
                                      size_t max_depth) {
  ActivationWalker activations{target};
  Recording trace;
  trace.add_visible(activations, max_depth);
  for (const Class* keeper : trace.unloadable) thread.handle(keeper->mirror);
  return {trace.entries().begin(), trace.entries().end()};
}

Throws<Handle> to_stack_trace_elements(Thread& thread, std::span<const TraceEntry> entries) {
  const auto elements = element_class.allocate_array(thread, static_cast<int32_t>(entries.size()));
  if (!elements) return elements;
  for (size_t i = 0; i < entries.size(); ++i) {
    const HandleScope scope{thread};
    const auto element = element_class.allocate(thread);
    if (!element) return element;
    const auto described = describe_entry(thread, entries[i], *element);
    if (!described) return described.thrown();
    heap::store_element(*elements, i, *element);
  }
  return elements;
}

Throws<Handle> stack_trace_of(Thread& thread, Handle java_thread) {
  std::vector<TraceEntry> entries;
  const auto capture = [&](const ThreadRecord& target) {
    entries = capture_stack(thread, target, options().max_stack_trace_depth);
  };
  if (!visit_stack_of(thread, java_thread, capture)) return Handle{};
  return to_stack_trace_elements(thread, entries);
}

bool is_reflection_frame(const Method& method) {
  return method.is_lambda_form || method_accessor_class.is_supertype_of(*method.holder) ||
         (method.holder == method_class.if_loaded() && method.name->text() == "invoke");
}

void step_to_caller(ActivationWalker& activations) {
  do {
    activations.next();
  } while (!activations.done() && is_reflection_frame(activations.method()));
}

}  // namespace bromo::runtime
