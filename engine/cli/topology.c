/* `fabcheck topology`: traces or asks the fabric, and shows its switches and cables and what is
 * wrong with them. */
#include "reporters/topology.h"
#include "cli/cabling_option.h"
#include "cli/commands.h"
#include "cli/host_selection.h"
#include "controller/discovery.h"
#include "controller/subnet_readings.h"
#include "diagnosis/endpoint.h"
#include "diagnosis/topology_json.h"
#include "model/subnet_json.h"
#include "suite/descriptors.h"

struct topology_options {
    struct host_selection selection;
    const char *json, *all, *cabling, *routes;
    struct option_list from;
    struct cable_plan cable_plan;
    struct saved_subnets saved;
};

static void add_finding(void *report, enum severity severity, const struct endpoint *where,
                        const struct error *finding)
{
    topology_json_add_finding(report, severity, where, finding);
}

static bool has_any_port(const struct rails *rails)
{
    for (size_t index = 0; index < rails->count * rails->host_count; index++)
        if (rails_endpoint(rails, index)->port)
            return true;
    return false;
}

/* No trace shows the cable of a port that is down, or of a host that is out of reach. A subnet
 * shows one without a verbs device. */
static void add_dead_ports(const struct host_selection *selection, bool only_asks, cJSON *report)
{
    const struct rails *rails = &selection->rails;
    const struct doctor_rules rules = {add_finding, report};
    for (size_t host = 0; host < rails->host_count; host++) {
        const struct host *facts = &selection->facts[host];
        if (!facts->excluded && facts->problem.cause && !(only_asks && host_is_reached(facts)))
            doctor_rules_host(&rules, facts);
        for (size_t index = host * rails->count; index < (host + 1) * rails->count && !only_asks;
             index++) {
            const struct endpoint *endpoint = rails_endpoint(rails, index);
            if (!rails_leave_out(rails, index) && !endpoint_is_alive(endpoint) &&
                !(endpoint->port && endpoint->port->problem.cause && port_guid(endpoint->port)))
                doctor_rules_endpoint(&rules, endpoint, true);
        }
    }
}

static void add_limits(const struct discovery *discovery, const struct subnets *subnets,
                       cJSON *report)
{
    const struct topology *topology = discovery->topology;
    const struct fleet *fleet = discovery->context->fleet;
    struct error finding = subnets->why_not;
    if ((fleet && fleet->interruptions) || discovery->ran_out) {
        error_set(&finding, CAUSE_INTERRUPTED, "the search ended early, so cables may be missing");
        error_advise(&finding, "Run it again, or on fewer hosts or rails.");
        topology_json_add_finding(report, SEVERITY_PROBLEM, NULL, &finding);
    } else if (subnets->unasked ||
               (!topology->map_count && subnets->was_refused && !has_any_port(discovery->rails))) {
        error_prepend(&finding, "an InfiniBand subnet could not be asked: ");
        error_advise(&finding, "%s Or give --from the saved output of ibnetdiscover.",
                     error_advice(&subnets->why_not));
        json_put_flag(topology_json_add_finding(report, SEVERITY_PROBLEM, NULL, &finding),
                      "unproven", true);
    } else if (!topology_flow_count(topology) && !topology->map_count) {
        error_set(&finding, CAUSE_NONE,
                  "no router lies between these ports, so nothing was traced%s",
                  topology->switch_count ? "" : "; and LLDP names no switch");
        error_advise(
            &finding,
            "Only InfiniBand, and routed RoCEv2 between two or more hosts, show the cables between "
            "switches. For the hosts' own, run lldpd, and let your user call lldpctl.");
        topology_json_add_finding(report, SEVERITY_NOTE, NULL, &finding);
    }
}

static void find_subnets(const struct topology_options *options, struct topology *topology,
                         struct subnets *subnets)
{
    for (size_t i = 0; i < options->saved.count; i++)
        topology_add_subnet(topology, &options->saved.list[i]);
    if (options->saved.count)
        return;
    subnets_discover(subnets, options->selection.fleet, topology, true);
    subnet_readings_counters(subnets, SUBNET_WHOLE);
    if (options->routes)
        subnet_readings_routes(subnets, SUBNET_WHOLE);
}

static cJSON *make_report(const struct topology_options *options, const struct discovery *discovery,
                          const struct subnets *subnets)
{
    const struct topology *topology = discovery->topology;
    cJSON *report = topology_to_json(topology, SEVERITY_PROBLEM);
    json_put_int(report, "format", TOPOLOGY_FORMAT);
    json_put_text(report, "version", FABCHECK_VERSION);
    add_dead_ports(&options->selection,
                   (topology->map_count || subnets->was_refused) &&
                       !has_any_port(&options->selection.rails),
                   report);
    discovery_add_findings(discovery, report);
    add_limits(discovery, subnets, report);
    cJSON *list = topology->map_count ? json_put(report, "subnets", cJSON_CreateArray()) : NULL;
    for (size_t i = 0; i < topology->map_count && options->json; i++)
        json_push(list, subnet_to_json(topology->maps[i]->subnet));
    return report;
}

static cJSON *discover(const struct topology_options *options, struct terminal *terminal)
{
    const struct host_selection *selection = &options->selection;
    const struct rails *rails = &selection->rails;
    size_t count = rails->count * rails->host_count;
    struct endpoint *endpoints = xcalloc(count, sizeof(*endpoints));
    for (size_t index = 0; index < count; index++)
        endpoints[index] = rails_leave_out(rails, index)
                               ? (struct endpoint){rails_endpoint(rails, index)->host, NULL}
                               : *rails_endpoint(rails, index);
    struct topology topology;
    struct subnets subnets = {0};
    topology_init(&topology, endpoints, count, rails->count);
    terminal_progress(terminal, "looking for switches");
    find_subnets(options, &topology, &subnets);

    char prefix[] = "topology";
    struct test_case test_case = {"", "", &test_paths, .id_prefix = prefix};
    test_defaults(&test_paths, &test_case.params);
    struct run_context context = {selection->fleet, .rail_count = rails->count};
    struct discovery discovery = {&context, &topology, rails, .names = &selection->names,
                                  .subnet_scope = SUBNET_JUDGES_ALL};
    if (options->cabling)
        discovery_take_plan(&discovery, &options->cable_plan);
    if (selection->fleet)
        discovery_run(&discovery, &test_case);

    cJSON *report = make_report(options, &discovery, &subnets);
    discovery_clear(&discovery);
    topology_clear(&topology);
    subnets_clear(&subnets);
    free(endpoints);
    return report;
}

static int exit_status(const cJSON *report)
{
    int status = EXIT_PASSED;
    const cJSON *finding;
    cJSON_ArrayForEach (finding, json_array(report, "findings")) {
        const char *cause = json_text(finding, "cause");
        if (!json_is(finding, "severity", "problem"))
            continue;
        if (!json_flag(finding, "unproven") &&
            (!*cause || cause_status(cause_parse(cause)) != STATUS_ERROR))
            return EXIT_FAILED;
        status = EXIT_UNPROVEN;
    }
    return status;
}

static int run_topology(struct topology_options *options)
{
    struct terminal terminal;
    struct error error;
    terminal_init(&terminal);
    /* With --json, progress goes to standard error, so that standard output is only the JSON. */
    struct terminal on_stderr = {.fd = fileno(stderr)};
    struct terminal *progress = options->json ? &on_stderr : &terminal;
    if (host_selection_names_hosts(&options->selection) &&
        !host_selection_open(&options->selection, true, progress, &error)) {
        log_error("%s", error.message);
        return EXIT_UNPROVEN;
    }
    cJSON *report = discover(options, progress);
    host_selection_close(&options->selection);

    bool written = true;
    if (options->json) {
        char *text = json_print(report);
        puts(text);
        written = terminal_finish_stdio();
        free(text);
    } else {
        topology_show(&terminal, report, options->all != NULL);
    }
    int status = exit_status(report);
    cJSON_Delete(report);
    return status == EXIT_PASSED && (terminal.broken || !written) ? EXIT_UNPROVEN : status;
}

/* It prints the errors of all the files. */
static bool read_files(struct topology_options *options)
{
    struct input_file file = {.word = options->cabling ? xstrdup(options->cabling) : NULL};
    bool ok = cabling_option_read(&file, &options->cable_plan);
    input_file_clear(&file);
    for (size_t i = 0; i < options->from.count; i++) {
        file = (struct input_file){.word = xstrdup(options->from.words[i])};
        ok &= cabling_option_read_topology(&file, &options->saved);
        input_file_clear(&file);
    }
    return ok;
}

static int prepare_and_run(struct topology_options *options)
{
    struct error error;
    if (!read_files(options))
        return EXIT_USAGE;
    if (!options->from.count && !host_selection_names_hosts(&options->selection))
        options->selection.local = "";
    bool ok = !options->from.count || !options->routes ||
              FAIL(&error, "--routes asks the switches, so it does not go with --from");
    ok = ok && (!host_selection_is_given(&options->selection) ||
                host_selection_prepare(&options->selection, &error));
    return ok ? run_topology(options) : usage_error(&error);
}

int command_topology(int argc, char **argv)
{
    struct topology_options options = {0};
    const struct option_row rows[] = {
        HOST_SELECTION_OPTIONS(options.selection),
        LAB_NETWORK_OPTIONS(options.selection),
        CABLING_OPTION(options.cabling),
        {"from", "FILE", "saved output of ibnetdiscover, in place of asking; may be repeated",
         .list = &options.from},
        {"routes", NULL, "on InfiniBand, read and check the forwarding tables too",
         .value = &options.routes},
        {"all", NULL, "show every switch and cable, however many there are", .value = &options.all},
        {"json", NULL, "print the switches, the cables and the findings as JSON",
         .value = &options.json}};
    const struct usage usage = {
        "topology [WHERE] [--cabling FILE] [--from FILE] [--routes] [--all] [--json]",
        "Shows the switches and cables between the hosts, and what is wrong with them.\n"
        "On RoCE it sends a few UDP datagrams for each cable. On InfiniBand it asks the subnet,\n"
        "and sets and clears nothing. It sends no RDMA traffic.\n"
        "WHERE is --hosts, --ssh, --slurm, --inventory, --lab or --local (the default).\n\n"
        "Exit status: 0 nothing wrong was seen; 1 something was; 2 bad usage;\n"
        "3 a host could not be reached, a subnet could not be asked, or the search was cut short.",
        rows, .row_count = LENGTH(rows)};
    struct arguments arguments;
    int status = options_parse(&usage, argc, argv, &arguments) ? prepare_and_run(&options)
                                                               : arguments.status;
    free((void *)options.from.words);
    saved_subnets_clear(&options.saved);
    cable_plan_clear(&options.cable_plan);
    host_selection_clear(&options.selection);
    return status;
}
