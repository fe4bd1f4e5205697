// The tree of thread groups.

#include "api/jvmti/core/call.h"
#include "api/jvmti/inspection/threads.h"
#include "heap/access.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/strings.h"

namespace bromo::jvmti {
namespace {

using linker::BootField;

constinit linker::BootClass group_class{"java/lang/ThreadGroup"};
BootField parent_field{group_class, "parent"};
BootField name_field{group_class, "name"};
BootField priority_field{group_class, "maxPriority"};
BootField daemon_field{group_class, "daemon"};
linker::BootMethod list_subgroups{group_class, "subgroupsAsArray", "()[Ljava/lang/ThreadGroup;"};

jvmtiError get_top_groups(Call& call, jint& count, jthreadGroup*& groups) {
  Ref group = group_of(call.thread().carrier_thread);
  while (!parent_field.get(group).is_null()) group = parent_field.get(group);
  call.give_all({call.thread().handle(group)}, count, groups);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_info(Call& call, Handle group, jvmtiThreadGroupInfo& info) {
  const Ref object = group.peek();
  if (!group_class.is_instance(object)) return JVMTI_ERROR_INVALID_THREAD_GROUP;
  const Ref name = name_field.get(object);
  call.give(info.parent, parent_field.get(object));
  info.name = name.is_null() ? nullptr : copy_text(linker::string_to_utf8(name));
  info.max_priority = priority_field.at<int32_t>(object);
  info.is_daemon = daemon_field.at<bool>(object);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_children(Call& call, Handle group, jint& thread_count, jthread*& threads,
                        jint& group_count, jthreadGroup*& groups) {
  if (!group_class.is_instance(group.peek())) return JVMTI_ERROR_INVALID_THREAD_GROUP;
  Thread& thread = call.thread();
  const auto array = list_subgroups.call(thread, {group});
  if (!array) return JVMTI_ERROR_OUT_OF_MEMORY;
  std::vector<Handle> subgroups(heap::array_length(array->as_handle()));
  for (size_t i = 0; i < subgroups.size(); ++i)
    subgroups[i] = heap::load_element(thread, array->as_handle(), i);
  call.give_all(subgroups, group_count, groups);

  std::vector<Handle> members = platform_threads(thread);
  std::erase_if(members, [&](Handle each) { return group_of(each.peek()) != group.peek(); });
  call.give_all(members, thread_count, threads);
  return JVMTI_ERROR_NONE;
}

}  // namespace

void add_thread_group_functions(FunctionTable& table) {
  offer<get_top_groups>(table.GetTopThreadGroups);
  offer<get_info>(table.GetThreadGroupInfo);
  offer<get_children>(table.GetThreadGroupChildren);
}

}  // namespace bromo::jvmti
