/* The JSON from which report.html's script draws; html/data.js describes it. */
#pragma once

#include "model/journal.h"

bool html_put_data(FILE *out, const struct run_summary *summary, struct error *error);
