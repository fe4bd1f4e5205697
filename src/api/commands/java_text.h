// The text that commands get from the class library.
#pragma once

#include <string>

#include "threads/java_call.h"

namespace bromo::commands {

// Of a call that returns a byte[], or a String.
Throws<std::string> text_of(Throws<JavaValue> result);

// In the format of a properties file.
Throws<std::string> system_properties(Thread& thread);
Throws<std::string> agent_properties(Thread& thread);

}  // namespace bromo::commands
