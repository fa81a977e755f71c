#include "reporters/xml.h"

#include "base/alloc.h"
#include "base/text.h"

static const char *entity_for(char byte)
{
    return byte == '&'   ? "&amp;"
           : byte == '<' ? "&lt;"
           : byte == '>' ? "&gt;"
           : byte == '"' ? "&quot;"
                         : NULL;
}

void xml_put_text(FILE *out, const char *text)
{
    /* Most texts are plain ASCII to their end, and need no copy to scrub. */
    size_t plain = 0;
    while (text[plain] >= ' ' && text[plain] <= '~' && !entity_for(text[plain]))
        plain++;
    fwrite(text, 1, plain, out);
    if (!text[plain])
        return;
    char *rest = text_scrub(xstrdup(text + plain));
    for (const char *at = rest; *at; at++) {
        const char *entity = entity_for(*at);
        if (entity)
            fputs(entity, out);
        else
            fputc(*at, out);
    }
    free(rest);
}

void xml_put_attribute(FILE *out, const char *name, const char *text)
{
    fputc(' ', out);
    fputs(name, out);
    fputs("=\"", out);
    xml_put_text(out, text);
    fputc('"', out);
}

void xml_put_line(FILE *out, const char *label, const char *text)
{
    fputs(label, out);
    xml_put_text(out, text);
    fputc('\n', out);
}
