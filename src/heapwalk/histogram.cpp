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

Histogram HistogramBuilder::finish(FunctionRef<HistogramRow(uint32_t)> name_row) const {
  Histogram histogram;
  for (uint32_t number = 0; number < tallies_.size(); ++number) {
    const auto [instances, bytes] = tallies_[number];
    if (instances == 0) continue;
    HistogramRow& row = histogram.classes.emplace_back(name_row(number));
    row.instances = instances;
    row.bytes = bytes;
    histogram.instances += instances;
    histogram.bytes += bytes;
  }
  std::ranges::sort(histogram.classes, [](const HistogramRow& a, const HistogramRow& b) {
    return std::tie(b.bytes, a.name) < std::tie(a.bytes, b.name);
  });
  return histogram;
}

Histogram count_by_class(const HeapReader& heap, const ObjectSet& objects) {
  HistogramBuilder builder{heap.classes.id_limit()};
  objects.for_each(
      [&](Ref object) { builder.add(raw(object.header().class_id()), size_of(object)); });
  return builder.finish([](uint32_t id) {
    const Class& type = Class::from_id(ClassId{id});
    return HistogramRow{type.external_name(), module_text(module_of(type))};
  });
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
