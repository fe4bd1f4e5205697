// The globals whose values the boot snapshot keeps.
#pragma once

// Marks one. It is plain data, and points only into the VM's reservation.
#define BROMO_IN_SNAPSHOT [[gnu::section("bromo_snapshot")]] constinit
