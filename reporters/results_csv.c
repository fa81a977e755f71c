/* results.csv: a row for each result. */
#include "reporters/csv_cells.h"
#include "reporters/reporter.h"

#define MARK "id,started,status,cause,scenario,name,test,"
#define HEADER \
    MARK "rail,server_host,server_device,server_port,client_host,client_device,client_port,size," \
         "bandwidth_bps,latency_p50_ns,latency_p99_ns,bytes_verified,retransmits,link_errors," \
         "duration_ns,bounds,known_failure,mended_cause,warnings,message\n"

static void *create(struct output *report)
{
    fputs(HEADER, output_stream(report));
    return report;
}

static void put_port(FILE *out, const struct stored_port *port)
{
    csv_put_text(out, port->host);
    csv_put_text(out, port->device);
    csv_put_number(out, port->device_port, 1);
}

static void put_bounds(FILE *out, const cJSON *bounds)
{
    struct error words = {.message = ""};
    const cJSON *each;
    cJSON_ArrayForEach (each, bounds) {
        error_append(&words, "%s%s=%s", *words.message ? " " : "", each->string ? each->string : "",
                     json_as_text(each));
        if (cJSON_IsNumber(each))
            error_append(&words, "%lld", (long long)json_as_int(each, 0));
    }
    csv_put_text(out, words.message);
}

static void add_record(const struct journal_record *record, const struct run_summary *so_far,
                       void *report)
{
    (void)so_far;
    static const enum metric_id metrics[] = {METRIC_LATENCY_P50, METRIC_LATENCY_P99,
                                             METRIC_BYTES_VERIFIED, METRIC_RETRANSMITS,
                                             METRIC_LINK_ERRORS};
    const struct stored_result *result = record->result;
    FILE *out = output_stream(report);
    if (!result)
        return;
    const char *texts[] = {result->started,
                           status_name(result->status),
                           result->explanation.cause,
                           result->scenario,
                           result->name,
                           result->test,
                           result->server.rail};
    csv_put_first(out, result->id);
    for (size_t i = 0; i < LENGTH(texts); i++)
        csv_put_text(out, texts[i]);
    put_port(out, &result->server);
    put_port(out, &result->client);
    csv_put_number(out, result->size, 1);
    csv_put_number(out, result->speed.is_latency ? UNSET : result->speed.value, 0);
    for (size_t i = 0; i < LENGTH(metrics); i++)
        csv_put_number(out, stored_result_metric(result, metrics[i]), 0);
    csv_put_number(out, result->duration, 0);
    put_bounds(out, json_get(result->params, "expect"));
    csv_put_text(out, result->explanation.known_failure ? result->explanation.known_failure : "");
    csv_put_text(out, json_text(result->mended, "cause"));
    csv_put_number(out, (int64_t)result->warning_count, 0);
    csv_put_text(out, !*result->explanation.message && result->warning_count
                          ? result->warnings[0]
                          : result->explanation.message);
    fputc('\n', out);
}

const struct reporter results_csv_reporter = {
    "results.csv", {HEADER, "\n", .mark = MARK}, create, add_record, .yields_to_user = true};
