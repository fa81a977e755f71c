/* What the probes say of the path between two endpoints. */
#pragma once

#include "diagnosis/evidence.h"

/* If the probes found a cause, it replaces that of `failure`, whose message becomes the end of the
 * new one. Otherwise what the probes saw is appended. */
void path_explain(const struct evidence *evidence, struct failure *failure);
/* For a case that passed: whether its class arrives as it should. */
bool path_check_class(const struct evidence *evidence, struct error *error);
/* Whether any traffic got through that an isolation test which expects `cause` forbids. */
bool path_leaks(const struct evidence *evidence, enum cause cause);
/* A probe of such a test that failed to run, and so could not look for leaks; or NULL. */
const struct probe_record *path_failed_probe(const struct evidence *evidence, enum cause cause);
