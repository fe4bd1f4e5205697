#include "heapwalk/histogram.h"

#include <algorithm>
#include <tuple>

#include "base/format.h"
#include "base/printable.h"

namespace bromo::heapwalk {
namespace {

std::string module_text(const Module& module) {
  if (!module.is_named()) return {};
  if (module.version == nullptr) return std::string{module.name->text()};
  return format("{}@{}", module.name->text(), module.version->text());
}

}  // namespace

Histogram count_by_class(const HeapReader& heap, const ObjectSet& objects) {
  struct Tally {
    size_t instances;
    size_t bytes;
  };
  std::vector<Tally> tallies(heap.classes.id_limit());
  objects.for_each([&](Ref object) {
    Tally& tally = tallies[raw(object.header().class_id())];
    ++tally.instances;
    tally.bytes += size_of(object);
  });

  Histogram histogram;
  for (uint32_t id = 0; id < tallies.size(); ++id) {
    const auto [instances, bytes] = tallies[id];
    if (instances == 0) continue;
    const Class& type = Class::from_id(ClassId{id});
    histogram.classes.push_back(
        {type.external_name(), module_text(module_of(type)), instances, bytes});
    histogram.instances += instances;
    histogram.bytes += bytes;
  }
  std::ranges::sort(histogram.classes, [](const HistogramRow& a, const HistogramRow& b) {
    return std::tie(b.bytes, a.name) < std::tie(a.bytes, b.name);
  });
  return histogram;
}

std::string format_histogram(const Histogram& histogram) {
  std::string text =
      " num     #instances         #bytes  class name (module)\n"
      "-------------------------------------------------------\n";
  size_t number = 0;
  for (const HistogramRow& row : histogram.classes) {
    const std::string name =
        row.module.empty() ? row.name : format("{} ({})", row.name, row.module);
    text += format("{:4}: {:13} {:14}  {}\n", ++number, row.instances, row.bytes, printable(name));
  }
  return text + format("Total {:13} {:14}\n", histogram.instances, histogram.bytes);
}

}  // namespace bromo::heapwalk
