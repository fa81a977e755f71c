/* metrics.prom: the run's figures in Prometheus's text format, as for node_exporter's textfile
 * collector. Its series are by port and by suspect: those of pairs would be millions. */
#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "reporters/reporter.h"
#include "reporters/suspect_text.h"

#define START "# HELP fabcheck_exit_status "

static void put_family(FILE *out, const char *name, const char *help)
{
    fprintf(out, "# HELP fabcheck_%s %s\n# TYPE fabcheck_%s gauge\n", name, help, name);
}

static void put_figure(FILE *out, const char *name, const char *help, double value)
{
    put_family(out, name, help);
    fprintf(out, "fabcheck_%s %.12g\n", name, value);
}

static void put_label(FILE *out, const char *name, const char *value)
{
    char *clean = text_scrub(xstrdup(value));
    fprintf(out, "%s=\"", name);
    for (const char *at = clean; *at; at++)
        fprintf(out, "%s%c", strchr("\\\"\n", *at) ? "\\" : "", *at == '\n' ? 'n' : *at);
    fputs("\",", out);
    free(clean);
}

/* Leaves the braces open. */
static void begin_port(FILE *out, const char *name, const struct port_total *total)
{
    fprintf(out, "fabcheck_%s{", name);
    put_label(out, "host", total->port.host);
    put_label(out, "device", total->port.device);
    fprintf(out, "port=\"%" PRId64 "\"", total->port.device_port);
}

static double best_bandwidth(const struct port_total *total)
{
    return (double)total->best_bandwidth / 8;
}

static double best_latency(const struct port_total *total)
{
    return (double)total->best_latency / SECOND;
}

static double least_vs_peers(const struct port_total *total)
{
    return total->least_vs_peers;
}

static void put_ports(FILE *out, const struct port_totals *ports)
{
    static const struct {
        const char *name, *help;
        double (*of)(const struct port_total *);
    } figures[] = {
        {"port_best_bandwidth_bytes_per_second", "The highest bandwidth that the port had.",
         best_bandwidth},
        {"port_best_latency_seconds", "The lowest median latency that the port had.", best_latency},
        {"port_least_vs_peers_ratio", "The port's worst speed over the median of its peers.",
         least_vs_peers}};
    put_family(out, "port_results",
               "The results that the port took part in. A known failure is a skip.");
    for (size_t i = 0; i < ports->count; i++)
        for (enum status status = 0; status < STATUSES; status++) {
            begin_port(out, "port_results", ports->list[i]);
            fprintf(out, ",status=\"%s\"} %" PRId64 "\n", status_name(status),
                    ports->list[i]->counts[status]);
        }
    for (size_t row = 0; row < LENGTH(figures); row++) {
        put_family(out, figures[row].name, figures[row].help);
        for (size_t i = 0; i < ports->count; i++) {
            if (figures[row].of(ports->list[i]) <= 0)
                continue;
            begin_port(out, figures[row].name, ports->list[i]);
            fprintf(out, "} %.12g\n", figures[row].of(ports->list[i]));
        }
    }
}

/* Two groups may have one name, so each series has its place in the list too. */
static void put_suspects(FILE *out, const char *name, const char *help,
                         const struct stored_suspects *suspects)
{
    put_family(out, name, help);
    for (size_t i = 0; i < suspects->count; i++) {
        const struct stored_suspect *each = &suspects->list[i];
        fprintf(out, "fabcheck_%s{", name);
        put_label(out, "kind", each->kind_name);
        put_label(out, "part", suspect_name(each).text);
        put_label(out, "host", each->port.host);
        put_label(out, "cause", each->explanation.cause);
        fprintf(out, "confirmed=\"%s\",place=\"%zu\"} %" PRId64 "\n",
                each->confirmed ? "true" : "false", each->number, each->failures);
    }
}

static void finish(struct output *report, const struct run_summary *summary, void *state)
{
    (void)state;
    FILE *out = output_stream(report);
    const struct stored_coverage *coverage = &summary->coverage;
    put_figure(out, "exit_status",
               "0 if the run passed, 1 if it failed, 3 if it proved too little.",
               run_summary_exit_status(summary));
    put_figure(out, "start_timestamp_seconds", "When the run started.",
               (double)clock_timestamp_parse(summary->header.started));
    put_figure(out, "duration_seconds", "How long the run took.",
               (double)summary->end.duration / SECOND);
    put_figure(out, "ports", "The ports that were to be tested.", (double)coverage->ports);
    put_figure(out, "ports_tested", "The ports that were tested.", (double)coverage->ports_tested);
    put_figure(out, "links", "The cables between switches that were seen.",
               (double)coverage->links);
    put_figure(out, "links_tested", "The cables between switches that were tested.",
               (double)coverage->links_tested);
    put_figure(out, "topology_problems", "The problems of the topology.",
               (double)summary->topology.problem_count);
    put_family(out, "results", "The run's results. A known failure is a skip.");
    for (enum status status = 0; status < STATUSES; status++)
        fprintf(out, "fabcheck_results{status=\"%s\"} %" PRId64 "\n", status_name(status),
                summary->verdict_counts[status]);
    put_suspects(out, "suspect_failures", "The failed results that a suspect explains.",
                 &summary->suspects);
    put_suspects(out, "watch_warnings", "The passes with a warning of a part on the watch list.",
                 &summary->watch);
    put_ports(out, &summary->ports);
}

const struct reporter metrics_reporter = {
    "metrics.prom", {START, "\n", .mark = START}, .finish = finish, .yields_to_user = true};
