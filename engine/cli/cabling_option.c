#include "cli/cabling_option.h"

#include <string.h>

#include "base/text.h"
#include "plan/cabling_file.h"

/* The journal would keep UTF-16, or a note in another encoding, as a number for each byte. The
 * columns that count are valid UTF-8, so they stay as they are. */
static void make_plain_text(struct input_file *file)
{
    char *text = text_decode(file->text, &file->size, &(bool){0});
    free(file->text);
    file->text = text;
    for (char *line = text, *end; *line; line = end + (*end != '\0')) {
        end = strchrnul(line, '\r');
        char kept = *end;
        *end = '\0';
        text_scrub(line);
        *end = kept;
    }
}

static bool read_text(struct input_file *file)
{
    struct error error;
    if (file->text ||
        input_file_read_up_to(file, xstrdup(file->word), LARGEST_CABLING_FILE, &error))
        return true;
    log_error("%s", error.message);
    return false;
}

bool cabling_option_read(struct input_file *file, struct cable_plan *plan)
{
    struct input_errors errors = {0};
    if (!file->word || !read_text(file))
        return !file->word;
    cabling_file_read(plan, file->text, file->size, &errors);
    make_plain_text(file);
    return input_errors_report(&errors, file->path);
}

bool cabling_option_read_topology(struct input_file *file, struct saved_subnets *saved)
{
    struct input_errors errors = {0};
    if (!file->word || !read_text(file))
        return !file->word;
    topology_file_read(saved, file->text, file->size, &errors);
    make_plain_text(file);
    return input_errors_report(&errors, file->path);
}
