/* report.html: html/page.html with its {{slots}} filled. The verdict, the suspects and the causes
 * are markup, so they show where scripts are forbidden, as in Jenkins. The script draws the rest.
 */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "reporters/headline.h"
#include "reporters/html_data.h"
#include "reporters/reports.h"
#include "reporters/suspect_text.h"
#include "reporters/xml.h"

extern const char html_page[], html_style[], html_script[];

enum {
    SUSPECTS_UNFOLDED = 10
};

static void put_wrapped(FILE *out, const char *open, const char *text, const char *close)
{
    if (!*text)
        return;
    fputs(open, out);
    xml_put_text(out, text);
    fputs(close, out);
}

static void put_title(FILE *out, const struct run_summary *summary)
{
    fprintf(out, "%s: fabcheck", headline_verdict(summary));
    put_wrapped(out, " ", headline_scenarios(summary).text, "");
}

static void put_verdict(FILE *out, const struct run_summary *summary)
{
    const char *incomplete = run_summary_why_incomplete(summary);
    fprintf(out, "<div class=\"verdict %s\">\n<h1>%s</h1>\n<p class=\"counts\">%s",
            status_name(headline_status(summary)), headline_verdict(summary),
            headline_counts(summary).text);
    put_wrapped(out, "; ", headline_known_failures(summary).text, "");
    fputs("</p>\n", out);
    put_wrapped(out, "<p><strong>Incomplete:</strong> ", incomplete ? incomplete : "", "</p>\n");
    put_wrapped(out, "<p>", headline_scope(summary), "</p>\n");
    fputs("<p class=\"quiet\">", out);
    put_wrapped(out, "<b>", headline_scenarios(summary).text, "</b> on ");
    fprintf(out, "%" PRId64 " host%s", summary->hosts, PLURAL(summary->hosts));
    put_wrapped(out, ", from ", json_text(summary->header, "started"), "");
    fprintf(out, ", seed %" PRId64, json_int(summary->header, "seed", 0));
    put_wrapped(out, ", fabcheck ", json_text(summary->header, "version"), "");
    if (summary->untested)
        fprintf(out, ". <a href=\"#hosts\">%" PRId64 " untested, excluded or on no rail</a>",
                summary->untested);
    fputs("</p>\n</div>\n", out);
}

static void put_suspect(FILE *out, const cJSON *suspect, bool with_advice)
{
    int64_t failures = json_int(suspect, "failures", 0);
    fputs("<article class=\"suspect\">\n", out);
    put_wrapped(out, "<h3><code>", suspect_name(suspect).text, "</code></h3>\n");
    fputs("<div><p>", out);
    put_wrapped(out, "<b>", suspect_causes(suspect).text, "</b>, ");
    fprintf(out, "in %" PRId64 " result%s: ", failures, PLURAL(failures));
    xml_put_text(out, json_text(suspect, "message"));
    fputs("</p>\n", out);
    if (with_advice)
        put_wrapped(out, "<p class=\"quiet\">", json_text(suspect, "advice"), "</p>\n");
    fputs("</div></article>\n", out);
}

static void put_suspects(FILE *out, const struct run_summary *summary)
{
    int count = cJSON_GetArraySize(summary->suspects), shown = 0;
    if (!count)
        return;
    fprintf(out, "<section id=\"suspects\">\n<h2>%d suspect%s</h2>\n", count, PLURAL(count));
    const char *last_advice = "";
    const cJSON *suspect;
    cJSON_ArrayForEach (suspect, summary->suspects) {
        if (shown++ == SUSPECTS_UNFOLDED)
            fprintf(out, "<details><summary>%d more</summary>\n", count - SUSPECTS_UNFOLDED);
        put_suspect(out, suspect, !json_is(suspect, "advice", last_advice));
        last_advice = json_text(suspect, "advice");
    }
    fprintf(out, "%s</section>\n", count > SUSPECTS_UNFOLDED ? "</details>" : "");
}

static void put_causes(FILE *out, const struct run_summary *summary)
{
    if (!summary->group_count)
        fputs("<p>No result failed, erred or was skipped.</p>", out);
    for (size_t i = 0; i < summary->group_count; i++) {
        const cJSON *first = summary->groups[i].first;
        fprintf(out, "<h3>%s", headline_cause_group(&summary->groups[i]).text);
        put_wrapped(out, ": ", json_text(first, "cause"), "");
        put_wrapped(out, "</h3>\n<dl><dt>First in</dt><dd><code>", json_text(first, "id"),
                    "</code></dd>\n");
        put_wrapped(out, "<dt>Evidence</dt><dd>", json_text(first, "message"), "</dd>\n");
        put_wrapped(out, "<dt>Known</dt><dd>", json_text(first, "known_failure"), "</dd>\n");
        put_wrapped(out, "<dt>Advice</dt><dd>", json_text(first, "advice"), "</dd>\n");
        put_wrapped(out, "<dt>Repeat</dt><dd><code>", json_text(first, "reproduce"),
                    "</code></dd>\n");
        fputs("</dl>\n", out);
    }
}

static bool is_slot(const char *slot, const char *name)
{
    return strncmp(slot, name, strlen(name)) == 0;
}

static bool write_html(FILE *out, const struct run_summary *summary, struct error *error)
{
    const char *rest = html_page;
    for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
        fwrite(rest, 1, (size_t)(slot - rest), out);
        if (is_slot(slot, "{{title}}"))
            put_title(out, summary);
        else if (is_slot(slot, "{{style}}"))
            fputs(html_style, out);
        else if (is_slot(slot, "{{verdict}}"))
            put_verdict(out, summary);
        else if (is_slot(slot, "{{suspects}}"))
            put_suspects(out, summary);
        else if (is_slot(slot, "{{causes}}"))
            put_causes(out, summary);
        else if (is_slot(slot, "{{script}}"))
            fputs(html_script, out);
        else if (!html_put_data(out, summary, error))
            return false;
    }
    fputs(rest, out);
    return true;
}

const struct reporter html_reporter = {"report.html", write_html};
