#include "model/journal_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "base/file.h"
#include "base/json_arena.h"
#include "model/journal.h"

enum {
    READ_BUFFER = 16 * 1024
};

static const char *const kind_names[] = {[RECORD_HOST] = "host",
                                         [RECORD_UNTESTED] = "untested",
                                         [RECORD_RESULT] = "result",
                                         [RECORD_SUSPECTS] = "suspects",
                                         [RECORD_COVERAGE] = "coverage",
                                         [RECORD_TOPOLOGY] = "topology",
                                         [RECORD_END] = "end"};

struct reader {
    FILE *file;
    struct json_arena arena;
    bool header_only, ended;
    bool has_checksum;
    uLong checksum; /* of the lines before the current one */

    /* The current line. */
    char *line;
    size_t length, capacity; /* the length is without the newline */
    const cJSON *json;       /* NULL if the line is no JSON object */
    char *printed;           /* its record, if that had to be printed anew */
    struct stored_result result;
};

/* Reads and parses the next line that is not blank. */
static bool next_line(struct reader *reader)
{
    ssize_t length;
    do
        length = getline(&reader->line, &reader->capacity, reader->file);
    while (length > 0 && strspn(reader->line, " \r\n") == (size_t)length);
    if (length <= 0)
        return false;
    reader->length = (size_t)length - (reader->line[length - 1] == '\n');
    reader->json = json_arena_parse(&reader->arena, reader->line, reader->length);
    return true;
}

/* A line's kind is the name of its first member. */
static enum record_kind kind_of(const cJSON *first_member)
{
    for (size_t kind = RECORD_HOST; kind < LENGTH(kind_names); kind++)
        if (strcmp(first_member->string, kind_names[kind]) == 0)
            return (enum record_kind)kind;
    return RECORD_OTHER;
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_printable(char byte)
{
    return byte >= ' ' && byte <= '~';
}

/* cJSON accepts more than JSON allows: control characters, invalid UTF-8, bad \u escapes, and
 * numbers such as 01 or -.5. This says whether a line that cJSON has parsed certainly has none of
 * those, because it is printable ASCII with no \u escape, no space between values, and only plain
 * integers. */
static bool is_plain(const char *line, size_t length)
{
    for (const char *at = line; at < line + length; at++) {
        if (*at == '"') {
            for (at++; *at != '"'; at++)
                if (!is_printable(*at) || (*at == '\\' && *++at == 'u'))
                    return false;
        } else if (is_digit(*at)) {
            bool zero = *at == '0';
            while (!zero && is_digit(at[1]))
                at++;
            if (at[1] != ',' && at[1] != '}' && at[1] != ']')
                return false;
        } else if (!is_printable(*at) || *at == ' ' || *at == '.') {
            return false;
        }
    }
    return true;
}

/* Printing a record costs more than parsing it, so the text of a plain line's record is cut out of
 * {"KIND":TEXT}. */
static void set_text(struct reader *reader, struct journal_record *record)
{
    if (record->json->next || !is_plain(reader->line, reader->length)) {
        free(reader->printed);
        record->text = reader->printed = json_print(record->json);
        record->text_length = strlen(record->text);
        return;
    }
    size_t start = strlen("{\"\":") + strlen(record->json->string), end = reader->length - 1;
    reader->line[end] = '\0';
    record->text = reader->line + start;
    record->text_length = end - start;
}

/* A carriage return is left out, since a copy through Windows may have added it. */
static void add_line_to_checksum(struct reader *reader)
{
    size_t length = reader->length - (reader->line[reader->length - 1] == '\r');
    reader->checksum = crc32_z(reader->checksum, (const Bytef *)reader->line, length);
}

static bool matches_checksum(const struct reader *reader, const cJSON *end)
{
    const char *member = strstr(reader->line, JOURNAL_CHECKSUM_MEMBER);
    return member && json_int(end, "checksum", -1) ==
                         (int64_t)crc32_z(reader->checksum, (const Bytef *)reader->line,
                                          (size_t)(member - reader->line));
}

static struct journal_record record_of_line(struct reader *reader)
{
    struct journal_record record = {.json = reader->json ? reader->json->child : NULL,
                                    .damaged = !reader->json || reader->ended ||
                                               json_get(reader->json, "run")};
    if (!record.json)
        return record;
    record.kind = kind_of(record.json);
    if (reader->has_checksum && record.kind == RECORD_END)
        record.damaged |= !matches_checksum(reader, record.json);
    add_line_to_checksum(reader);
    if (record.kind == RECORD_RESULT) {
        if (!stored_result_read(&reader->result, record.json))
            return (struct journal_record){RECORD_OTHER, .damaged = true};
        record.result = &reader->result;
    }
    if (record.kind == RECORD_HOST || record.kind == RECORD_UNTESTED || record.result)
        set_text(reader, &record);
    reader->ended |= record.kind == RECORD_END;
    return record;
}

static bool check_format(const cJSON *header, const char *path, struct error *error)
{
    int64_t format = stored_header_read(header).format;
    if (format < 1)
        return FAIL(error, "%s is not a fabcheck journal: its first line is no run record", path);
    if (format > JOURNAL_FORMAT)
        return FAIL(error, "%s has format %" PRId64 ", which needs a later release of fabcheck",
                    path, format);
    return true;
}

static bool read_records(struct reader *reader, const char *path,
                         void (*visit)(const struct journal_record *, void *), void *context,
                         struct error *error)
{
    const cJSON *header = next_line(reader) ? json_get(reader->json, "run") : NULL;
    if (!ferror(reader->file)) {
        if (!check_format(header, path, error))
            return false;
        reader->has_checksum = stored_header_read(header).has_checksum;
        add_line_to_checksum(reader);
        visit(&(struct journal_record){RECORD_HEADER, .json = header}, context);
        while (!reader->header_only && next_line(reader)) {
            struct journal_record record = record_of_line(reader);
            visit(&record, context);
        }
    }
    return !ferror(reader->file) || FAIL(error, "cannot read %s: %s", path, strerror(errno));
}

char *journal_path(const char *folder)
{
    const char *dot = strrchr(folder, '.');
    return dot && strcmp(dot, ".jsonl") == 0 && !file_is_folder(folder)
               ? xstrdup(folder)
               : xasprintf("%s/" JOURNAL_NAME, folder);
}

static bool read_file(const char *folder, bool header_only,
                      void (*visit)(const struct journal_record *, void *context), void *context,
                      struct error *error)
{
    char *path = journal_path(folder), buffer[READ_BUFFER];
    struct reader reader = {.file = fopen(path, "re"), .header_only = header_only};
    bool ok = reader.file || FAIL(error, "cannot read %s: %s", path, strerror(errno));
    if (ok) {
        setvbuf(reader.file, buffer, _IOFBF, sizeof(buffer));
        ok = read_records(&reader, path, visit, context, error);
        free(reader.printed);
        stored_result_clear(&reader.result);
        json_arena_clear(&reader.arena);
        free(reader.line);
        fclose(reader.file);
    }
    free(path);
    return ok;
}

bool journal_read(const char *folder, void (*visit)(const struct journal_record *, void *context),
                  void *context, struct error *error)
{
    return read_file(folder, false, visit, context, error);
}

static void copy_record(const struct journal_record *record, void *context)
{
    *(cJSON **)context = cJSON_Duplicate(record->json, true);
}

cJSON *journal_read_header(const char *folder, struct error *error)
{
    cJSON *header = NULL;
    read_file(folder, true, copy_record, &header, error);
    return header;
}
