/* The ping loop opposite the stock rping, with that program's text for a payload. Its server writes
 * back only as far as the first NUL, so no other payload would do. */
#pragma once

#include "traffic/traffic.h"

extern const struct traffic rping_traffic;
