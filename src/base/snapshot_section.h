// The globals whose values the boot snapshot keeps.
#pragma once

// Marks one. It is plain data with links, and holds no address.
#define BROMO_IN_SNAPSHOT [[gnu::section("bromo_snapshot")]] constinit
