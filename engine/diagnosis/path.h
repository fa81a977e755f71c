/* What the probes' findings say of the path between two endpoints. */
#pragma once

#include "diagnosis/evidence.h"

/* Where they decide, puts their cause and evidence before the failure that the sides reported. */
void path_explain(const struct evidence *evidence, struct error *failure);
/* For a case that passed: whether its class arrives as it should. */
bool path_check_class(const struct evidence *evidence, struct error *error);
/* Whether anything got through that an isolation test with that cause forbids. */
bool path_leaks(const struct evidence *evidence, enum cause cause);
/* A probe of that test which could not look for leaks; or NULL. */
const struct probe_record *path_failed_probe(const struct evidence *evidence, enum cause cause);
