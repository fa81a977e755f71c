/* The verdict of `fabcheck as`, where the other side is a stock program and reports nothing. */
#pragma once

#include "diagnosis/verdict.h"

/* `side` is the one that fabcheck played. */
void as_verdict_decide(const struct evidence *evidence, const struct stock *stock, int side,
                       struct verdict *verdict);
