#include "inspect/hprof/dump_threads.h"

#include "base/format.h"
#include "heapwalk/hprof/hprof_format.h"
#include "inspect/analyses/class_names.h"

namespace bromo::inspect {
namespace {

template <typename Map>
typename Map::mapped_type find_or(const Map& map, typename Map::key_type key,
                                  typename Map::mapped_type otherwise) {
  const auto found = map.find(key);
  return found == map.end() ? otherwise : found->second;
}

}  // namespace

DumpThreads::DumpThreads(DumpReader& reader) : reader_{reader} {
  for (const DumpedRoot& root : reader.contents.roots) {
    if (root.kind != heapwalk::RootKind::kThread) continue;
    threads_[root.thread] = {reader.resolve(root.object),
                             find_or(reader.contents.traces, root.detail, "")};
  }
}

std::string DumpThreads::name_of(uint32_t thread) const {
  return reader_.string_text(reader_.object_field(find_or(threads_, thread, {}).object, "name"));
}

std::string DumpThreads::place_of(uint32_t thread, uint32_t depth) const {
  const DumpContents& dump = reader_.contents;
  ByteReader ids{find_or(threads_, thread, {}).frame_ids};
  ids.take(depth * dump.id_bytes);
  const auto found = dump.frames.find(ids.number(dump.id_bytes));
  if (ids.has_failed() || found == dump.frames.end()) return "an unknown frame";
  const auto& [method, file, class_serial, line] = found->second;
  const std::string source = line == heapwalk::hprof::kLineOfNativeMethod ? "Native Method"
                             : line > 0 ? format("{}:{}", file, line)
                                        : std::string{file};
  return format("{}.{}({})", external_name(find_or(dump.class_names, class_serial, "?")), method,
                source);
}

heapwalk::ThreadDump DumpThreads::to_dump(bool with_locals, bool with_unmounted) const {
  heapwalk::ThreadDump dump{.source = "from a heap dump, which shows no locks"};
  std::map<uint32_t, size_t> indices;  // By serial number.
  for (const auto& [serial, entry] : threads_) {
    if (entry.object == 0) continue;
    heapwalk::ThreadView view;
    read_thread_object(reader_, entry.object, view);
    const bool is_unmounted =
        view.is_virtual && reader_.object_field(entry.object, "carrierThread") == 0;
    if (is_unmounted && !with_unmounted) continue;
    indices[serial] = dump.threads.size();
    heapwalk::DumpedThread& thread = dump.threads.emplace_back(heading_of(view));
    for (uint32_t depth = 0; depth < entry.frame_ids.size() / reader_.contents.id_bytes; ++depth)
      thread.frames.push_back({place_of(serial, depth)});
  }
  if (!with_locals) return dump;
  for (const DumpedRoot& root : reader_.contents.roots) {
    if (root.kind != heapwalk::RootKind::kFrame || !indices.contains(root.thread)) continue;
    std::vector<heapwalk::DumpedFrame>& frames = dump.threads[indices[root.thread]].frames;
    if (root.detail < frames.size())
      frames[root.detail].locals.push_back(
          {"a local", reader_.describe_value({ValueKind::kReference, root.object})});
  }
  return dump;
}

}  // namespace bromo::inspect
