// The tags of -Xlog that start with `jfr`. The library writes most of the lines.
#pragma once

#include <span>
#include <string>

#include "threads/thread.h"

namespace bromo::jfr {

void log_error(std::string_view text);
void log_warning(std::string_view text);
// Unlike any other tag, this one is on unless an option says otherwise.
void log_startup(std::string_view lines);

// The numbers are those of the library's LogTag and LogLevel.
void log_for_library(int32_t tags, int32_t level, std::string_view text);
void log_event(int32_t level, std::span<const std::string> lines, bool is_system);
// Keeps the LogTag's level as the VM's log has it.
void subscribe_to_log(Thread& thread, Handle log_tag, int32_t tags);
// The VM's log may have been changed. The caller is running.
void update_subscribers();

}  // namespace bromo::jfr
