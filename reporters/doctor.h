/* Prints the report of `fabcheck doctor` for a person: each host's ports, then the findings.
 * schemas/doctor.schema.json describes the JSON that it is printed from. */
#pragma once

#include "reporters/terminal.h"

enum {
    DOCTOR_FORMAT = 1
};

void doctor_show(struct terminal *terminal, const cJSON *report);
