/* The text that the stock rping sends. Its server writes back only as far as the first NUL, so no
 * other payload would do. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "model/stock.h"

/* `ping` is from 0. */
void rping_text_fill(int64_t ping, uint8_t *data, size_t size);
/* Fails with CAUSE_DATA_CORRUPTION, and says what is where. */
bool rping_text_check(const uint8_t *expected, const uint8_t *data, size_t size,
                      struct error *error);
