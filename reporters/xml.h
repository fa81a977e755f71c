/* Escaping users' text for XML and HTML, so that it cannot become markup. */
#pragma once

#include <stdio.h>

void xml_put_text(FILE *out, const char *text);
/* Writes a space, then name="text". */
void xml_put_attribute(FILE *out, const char *name, const char *text);
/* Writes `label` as it is, the escaped `text`, and a newline. */
void xml_put_line(FILE *out, const char *label, const char *text);
