// The commands that read one heap.
#include "inspect/commands/commands.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "heapwalk/hprof/hprof.h"
#include "inspect/analyses/class_names.h"
#include "inspect/commands/results.h"
#include "inspect/heaps/vm_heap.h"
#include "pages/pages.h"

namespace bromo::inspect {
namespace {

template <typename Result>
void print_result(const Request& request, Heap& heap, const Result& result) {
  heap.release();
  print_result(request, result, heap.caveats());
}

Garbage garbage_of(const Request& request) {
  return request.all ? Garbage::kIncluded : Garbage::kLeftOut;
}

Address find_subject(Heap& heap, const Request& request) {
  std::string_view text = request.subject;
  consume(text, "@");
  Address address = 0;
  if (!consume(text, "0x") ||
      std::from_chars(text.begin(), text.end(), address, 16).ptr != text.end()) {
    fail("{} is not an address, such as 0x80001230", request.subject);
  }
  return heap.find_object(address);
}

Paths paths_to_class(Heap& heap, const Request& request) {
  const auto is_meant = [&](const std::string& name) { return is_called(name, request.subject); };
  if (const std::vector<std::string> names = heap.class_names();
      std::ranges::none_of(names, is_meant)) {
    heap.release();
    fail("no class called {} is loaded.{}", request.subject,
         suggest_classes(request.subject, names));
  }
  const ObjectGraph& graph = heap.graph();
  TypeFilter instances{graph,
                       [&](Address object) { return is_meant(graph.objects.type_name(object)); }};
  return ShortestPaths{graph}.to_objects(
      [&](Vertex vertex) -> size_t { return instances.accepts(vertex); }, request.paths);
}

Paths path_to_object(Heap& heap, const Request& request) {
  const Address object = find_subject(heap, request);
  const Vertex end = heap.graph().vertex_at(object);
  return ShortestPaths{heap.graph()}.to_objects(
      [&](Vertex vertex) -> size_t { return vertex == end; }, 1);
}

}  // namespace

void show_threads(const Request& request) {
  const auto heap = open_heap(request.target);
  print_result(request, *heap,
               heap->threads({request.locals, request.native, request.virtual_threads}));
}

void show_histogram(const Request& request) {
  const auto heap = open_heap(request.target);
  print_result(request, *heap, heap->histogram(garbage_of(request)));
}

void show_retained(const Request& request) {
  const auto heap = open_heap(request.target);
  print_result(request, *heap,
               find_retained(DominatorTree{heap->graph()}, {request.min_percent, request.depth}));
}

void show_suspects(const Request& request) {
  const auto heap = open_heap(request.target);
  const DominatorTree tree{heap->graph()};
  print_result(request, *heap, find_suspects(tree, find_retained(tree, kSuspectLimits)));
}

void show_paths(const Request& request) {
  const auto heap = open_heap(request.target);
  const bool is_address = request.subject.starts_with("0x") || request.subject.starts_with('@');
  print_result(request, *heap, (is_address ? path_to_object : paths_to_class)(*heap, request));
}

void show_object(const Request& request) {
  const auto heap = open_heap(request.target);
  print_result(request, *heap, heap->read_object(find_subject(*heap, request), request.elements));
}

void show_regions(const Request& request) {
  VmHeap vm = open_vm(request.target);
  print_result(request, vm, *vm.regions());
}

void show_code(const Request& request) {
  VmHeap vm = open_vm(request.target);
  vm.release();
  const Methods result{read_methods(vm.snapshot(), request.subject)};
  if (result.methods.empty()) fail("no loaded class has a method {}", request.subject);
  print_result(request, vm, result);
}

void write_dump(const Request& request) {
  constexpr int kFastestGzip = 1;
  ResultFile file{request};
  VmHeap vm = open_vm(request.target);
  write_hprof(vm.snapshot(), vm.objects(garbage_of(request)), file,
              request.file.ends_with(".gz") ? kFastestGzip : 0);
  file.finish(vm.caveats());
}

void write_report(const Request& request) {
  ResultFile file{request};
  const auto heap = open_heap(request.target);
  const Report report = make_report(*heap);
  file.write(pages::fill(pages::kReport, encode_json(report, heap->caveats())));
  file.finish(heap->caveats());
}

}  // namespace bromo::inspect
