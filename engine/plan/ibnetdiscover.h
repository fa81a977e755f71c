/* Reads what `ibnetdiscover` prints. Lines that are not of its blocks are passed over, such as its
 * warnings and a shell's prompt. */
#pragma once

#include "model/subnet.h"
#include "plan/input_errors.h"

/* Whether a line of the text begins a node's block. */
bool ibnetdiscover_is_output(const char *text);
/* The outputs of several subnets may follow each other. The subnet needs subnet_clear() even after
 * an error. */
void ibnetdiscover_read(struct subnet *subnet, const char *text, struct input_errors *errors);
