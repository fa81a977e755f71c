/* The doctor's report, as a person reads it. schemas/doctor.schema.json has its JSON form. */
#pragma once

#include "reporters/terminal.h"

enum {
    DOCTOR_FORMAT = 1
};

void doctor_show(struct terminal *terminal, const cJSON *report);
