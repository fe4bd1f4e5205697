// Chooses the methods for the top tier, by the time that the program is measured to spend in them.
#pragma once

namespace bromo::vm {

// Starts the thread that does so, unless the options rule it out.
void start_promoting();

}  // namespace bromo::vm
