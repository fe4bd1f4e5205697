// An HPROF file, through the parser and then every analysis.
#include "fuzzers/fuzzer.h"
#include "heapwalk/hprof/hprof_format.h"
#include "inspect/heaps/dumped_heap.h"
#include "inspect/output/output.h"

namespace bromo::fuzzers {

void try_input(Input input) {
  using namespace inspect;
  if (!text_of(input).starts_with(heapwalk::hprof::kMagic)) return;
  heapwalk::Caveats caveats;
  const auto heap = read_heap_dump(text_of(input), "input", caveats);
  if (heap == nullptr) return;

  const Report report = make_report(*heap);
  touch(encode_json(report, heap->caveats()));
  touch(to_text(heap->threads({.locals = true})));
  const heapwalk::Histogram reachable = heap->histogram(Garbage::kLeftOut);
  BROMO_CHECK(reachable.bytes == report.retained.retained_bytes);
  touch(to_text(compare({}, summarize(DominatorTree{heap->graph()}, reachable))));
  const ObjectGraph& graph = heap->graph();
  touch(to_text(ShortestPaths{graph}.to_objects([](Vertex) -> size_t { return 1; }, 10)));
  for (uint32_t index = 1; index < raw(graph.vertex_limit()); ++index)
    touch(to_text(heap->read_object(graph.address_of(Vertex{index}), 4)));
}

}  // namespace bromo::fuzzers
