#include "reporters/xml.h"

#include "base/alloc.h"
#include "base/text.h"

void xml_put_text(FILE *out, const char *text)
{
    char *clean = text_scrub(xstrdup(text));
    for (const char *at = clean; *at; at++) {
        const char *entity = *at == '&'   ? "&amp;"
                             : *at == '<' ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '"' ? "&quot;"
                                          : NULL;
        if (entity)
            fputs(entity, out);
        else
            fputc(*at, out);
    }
    free(clean);
}

void xml_put_attribute(FILE *out, const char *name, const char *text)
{
    fprintf(out, " %s=\"", name);
    xml_put_text(out, text);
    fputc('"', out);
}

void xml_put_line(FILE *out, const char *label, const char *text)
{
    fputs(label, out);
    xml_put_text(out, text);
    fputc('\n', out);
}
