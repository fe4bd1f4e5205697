// Changing a flag while the VM runs.
#pragma once

#include "threads/recorder_hooks.h"

namespace bromo::api {

// As `set_flag`, and a recording hears of it.
inline bool change_flag(const Flag& flag, const FlagValue& value, FlagOrigin origin) {
  const FlagValue old_value = flag_value(flag);
  if (!set_flag(flag, value, origin)) return false;
  notify_recorder(recorder_hooks.flag_changed, flag, old_value);
  return true;
}

}  // namespace bromo::api
