#include "reporters/html_hand_over.h"

#include "reporters/headline.h"
#include "reporters/proof_text.h"
#include "reporters/suspect_text.h"
#include "reporters/work_list.h"
#include "reporters/xml.h"

/* Clears the lines. */
static void put_list(FILE *out, const char *heading, struct text_list lines)
{
    if (lines.count)
        fprintf(out, "<h2>%s</h2>\n<ul>\n", heading);
    for (size_t i = 0; i < lines.count; i++) {
        fputs("<li>", out);
        xml_put_text(out, lines.items[i]);
        fputs(i + 1 < lines.count ? "</li>\n" : "</li>\n</ul>\n", out);
    }
    text_list_clear(&lines);
}

void html_put_proof(FILE *out, const struct run_summary *summary)
{
    if (run_summary_exit_status(summary) != EXIT_PASSED)
        return;
    struct text_list lacks = proof_text_not_checked(summary);
    for (size_t i = 0; i < summary->coverage.gap_count; i++)
        text_list_add(&lacks, "A gap: %s.", summary->coverage.gaps[i].message);
    fputs("<section id=\"proof\">\n", out);
    put_list(out, "What was proved", proof_text_proved(summary));
    put_list(out, "What was not checked", lacks);
    fputs("</section>\n", out);
}

void html_put_work_list(FILE *out, const struct run_summary *summary)
{
    struct work_list list = work_list_make(summary);
    bool is_used[WORK_COLUMNS] = {false};
    for (size_t i = 0; i < list.count; i++)
        for (enum work_column column = 0; column < WORK_COLUMNS; column++)
            is_used[column] |= *list.items[i].cells[column] != '\0';
    if (list.count)
        fputs("<section id=\"work\">\n<h2>Work list</h2>\n<table>\n<thead><tr>", out);
    for (enum work_column column = 0; column < WORK_COLUMNS; column++)
        if (is_used[column])
            fprintf(out, "<th>%s</th>", work_column_name(column));
    for (size_t i = 0; i < list.count; i++) {
        fputs(i ? "<tr>" : "</tr></thead>\n<tbody>\n<tr>", out);
        for (enum work_column column = 0; column < WORK_COLUMNS; column++) {
            if (!is_used[column])
                continue;
            fprintf(out, "<td data-head=\"%s\">", work_column_name(column));
            xml_put_text(out, list.items[i].cells[column]);
            fputs("</td>", out);
        }
        fputs(i + 1 < list.count ? "</tr>\n" : "</tr>\n</tbody>\n</table>\n</section>\n", out);
    }
    work_list_clear(&list);
}

void html_put_mended(FILE *out, const struct run_summary *summary)
{
    struct text_list lines = {0};
    const cJSON *run;
    if (!*headline_joined(summary).text)
        return;
    text_list_add(&lines, "%s.", headline_joined(summary).text);
    for (size_t i = 0; i < summary->mended.count; i++) {
        const struct stored_suspect *each = &summary->mended.list[i];
        text_list_add(&lines, "%s had %s: %s", suspect_name(each).text, suspect_causes(each).text,
                      each->explanation.message);
    }
    cJSON_ArrayForEach (run, summary->header.joined)
        text_list_add(&lines, "From %s: %s", json_text(run, "started"), json_text(run, "folder"));
    fputs("<section id=\"mended\">\n", out);
    put_list(out, "What was mended", lines);
    fputs("</section>\n", out);
}
