/* The two special values of the `timeout` of a wait for a completion or a datagram. */
#pragma once

#include <stdint.h>

/* Look once, and do not wait. */
#define NO_TIMEOUT INT64_C(0)
/* Wait for as long as the case's `timeout`, and then fail. */
#define FULL_TIMEOUT INT64_MAX
