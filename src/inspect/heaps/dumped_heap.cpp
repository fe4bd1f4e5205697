#include "inspect/heaps/dumped_heap.h"

#include "heapwalk/hprof/hprof_format.h"
#include "inspect/analyses/class_names.h"
#include "inspect/hprof/dump_graph.h"
#include "inspect/hprof/dump_parser.h"
#include "inspect/io/input_file.h"
#include "inspect/io/terminal.h"
#include "inspect/targets/target.h"

namespace bromo::inspect {
namespace {

class DumpedHeap final : public Heap {
 public:
  DumpedHeap(DumpContents contents, std::string path, heapwalk::Caveats caveats)
      : path_{std::move(path)}, caveats_{std::move(caveats)}, reader_{std::move(contents)} {}

  const std::string& name() const override { return path_; }
  heapwalk::Caveats caveats() const override { return caveats_; }

  Address find_object(Address address) override {
    if (reader_.resolve(address) == 0) fail("no object starts at {:#x}", address);
    return address;
  }

  ObjectDetails read_object(Address object, size_t max_elements) override {
    return inspect::read_object(reader_, object, max_elements);
  }

  std::vector<std::string> class_names() override {
    std::vector<std::string> names;
    for (const DumpedClass& type : reader_.contents.classes)
      names.push_back(source_name(external_name(type.name)));
    return names;
  }

  heapwalk::Histogram histogram(Garbage garbage) override {
    const DumpContents& dump = reader_.contents;
    const auto is_counted = garbage == Garbage::kIncluded
                                ? IndexedVector<Vertex, bool>(dump.objects.size(), true)
                                : graph_.find_reachable();
    heapwalk::HistogramBuilder builder{dump.classes.size()};
    for (uint32_t index = 1; index < dump.objects.size(); ++index) {
      const Vertex vertex{index};
      if (is_counted[vertex]) builder.add(raw(graph_.type_of(vertex)), graph_.size_of(vertex));
    }
    return builder.finish([&](uint32_t type) {
      return heapwalk::HistogramRow{external_name(dump.classes[type].name)};
    });
  }

  const ObjectGraph& graph() override { return graph_; }

  heapwalk::ThreadDump threads(ThreadOptions options) override {
    if (options.native) fail("{} is a heap dump, which has no native frames", path_);

    return threads_.to_dump(options.locals, options.unmounted);
  }

  std::optional<RegionMap> regions() override { return std::nullopt; }

  std::unique_ptr<InputFile> file;  // Unless the caller keeps the bytes.

 private:
  std::string path_;
  heapwalk::Caveats caveats_;
  DumpReader reader_;
  DumpThreads threads_{reader_};
  DumpGraph graph_{reader_, threads_};
};

}  // namespace

bool is_heap_dump(const std::string& target) {
  return !parse_process_id(target) && file_starts_with(target, heapwalk::hprof::kMagic);
}

std::unique_ptr<Heap> read_heap_dump(std::string_view bytes, const std::string& name,
                                     heapwalk::Caveats& caveats) {
  auto contents = parse_dump(bytes, name, caveats);
  return contents ? std::make_unique<DumpedHeap>(std::move(*contents), name, caveats) : nullptr;
}

std::unique_ptr<Heap> open_heap_dump(const std::string& path) {
  heapwalk::Caveats caveats;
  auto file = std::make_unique<InputFile>(path, caveats);
  std::unique_ptr<Heap> heap = read_heap_dump(file->bytes(), path, caveats);
  if (heap == nullptr) {
    warn(caveats);
    fail("no object can be read from {}", path);
  }
  static_cast<DumpedHeap&>(*heap).file = std::move(file);
  return heap;
}

}  // namespace bromo::inspect
