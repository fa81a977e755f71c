/* People's text in XML, where it stays text. */
#pragma once

#include <stdio.h>

void xml_put_text(FILE *out, const char *text);
/* With a space before it. */
void xml_put_attribute(FILE *out, const char *name, const char *text);
/* `label` is markup. */
void xml_put_line(FILE *out, const char *label, const char *text);
