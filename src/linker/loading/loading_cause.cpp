#include "linker/loading/loading_cause.h"

#include "base/log/log.h"
#include "base/options/options.h"
#include "layout/frames/frame_walker.h"
#include "layout/metadata/trace_entry.h"

namespace bromo::linker {

void log_loading_cause(const Thread& thread, const Class& type) {
  if (!log_enabled(LogTag::kClassLoadCause)) return;
  const std::string& wanted = options().log_class_loading_cause_for;
  const std::string name = type.external_name();
  if (wanted.empty() || (wanted != "*" && name.find(wanted) == std::string::npos)) return;
  log(LogTag::kClassLoadCause, "Java stack when loading {}:", name);
  for (ActivationWalker activations{thread}; !activations.done(); activations.next()) {
    log(LogTag::kClassLoadCause, "\tat {}",
        format_entry({&activations.method(), activations.bci()}));
  }
}

}  // namespace bromo::linker
