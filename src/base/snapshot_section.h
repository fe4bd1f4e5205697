// The globals whose values the boot snapshot keeps.
#pragma once

// Marks a global for the snapshot. The global must be plain data with links, and hold no address.
#define BROMO_IN_SNAPSHOT [[gnu::section("bromo_snapshot")]] constinit
