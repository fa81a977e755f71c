#include "controller/subnet_gaps.h"

static void tell_of_unasked(struct gaps *gaps, const struct subnet_watch *watch, bool blocks)
{
    const struct subnets *subnets = &watch->subnets;
    if (!subnets->unasked)
        return;
    gaps_add(gaps, blocks,
             subnets->count ? xasprintf("the InfiniBand switches of %zu port%s were not checked",
                                        subnets->unasked, PLURAL(subnets->unasked))
                            : xstrdup("the InfiniBand switches were not checked"),
             xasprintf("Their subnet could not be asked: %s. %s%s", subnets->why_not.message,
                       error_advice(&subnets->why_not),
                       watch->file_is_of_others
                           ? " The file of --topology has none of these ports' GUIDs."
                           : ""));
}

static void tell_of_blind(struct gaps *gaps, const struct subnet_map *map, struct blind_ports ports,
                          bool blocks, struct gap_words words)
{
    if (!ports.count)
        return;
    struct link_end end = subnet_map_end(map, ports.example);
    gaps_add(gaps, blocks,
             ports.count == 1 ? xasprintf("%s %s", link_end_label(&end).text, words.of_one)
                              : xasprintf("%d ports of the subnet, such as %s, %s", ports.count,
                                          link_end_label(&end).text, words.of_many),
             xstrdup(words.advice));
}

static void tell_of_counters(struct gaps *gaps, const struct switch_errors *errors, bool strict)
{
    struct switch_blindness blindness = switch_errors_find_blindness(errors);
    tell_of_blind(
        gaps, errors->map, blindness.stuck, strict,
        (struct gap_words){"has an error counter that is stuck at its maximum",
                           "have an error counter that is stuck at its maximum",
                           "It shows no new errors, and its cable has had many. Clear it with "
                           "perfquery -R, and run again."});
    tell_of_blind(
        gaps, errors->map, blindness.cleared, strict,
        (struct gap_words){"had its counters cleared during the run",
                           "had their counters cleared during the run",
                           "What they counted just before that is lost. A performance manager "
                           "clears them, and so does a switch that restarts."});
    tell_of_blind(gaps, errors->map, blindness.unread, strict,
                  (struct gap_words){"did not tell what it had counted",
                                     "did not tell what they had counted",
                                     "See whether perfquery reads it from these hosts."});
}

static void tell_of_unanswered(struct gaps *gaps, const struct subnet_map *map, bool strict)
{
    tell_of_blind(gaps, map, subnet_map_find_silent(map), strict,
                  (struct gap_words){"did not tell its state", "did not tell their states",
                                     "Its cable is not known. See whether iblinkinfo shows it."});
    if (map->unread_tables)
        gaps_add(gaps, strict,
                 xasprintf("%d forwarding table%s could not be read, so some paths are not known",
                           map->unread_tables, PLURAL(map->unread_tables)),
                 xstrdup("See whether dump_fts reads them from these hosts."));
}

static void tell_of_routes(struct gaps *gaps, const struct subnet_map *map)
{
    if (map->routes == ROUTES_HOLD)
        return;
    bool adapts = map->routes == ROUTES_ADAPT;
    gaps_add(
        gaps, false,
        xasprintf("%s, so the pairs' paths are not known",
                  adapts ? "the switches route adaptively"
                         : "the forwarding tables changed during the run"),
        xasprintf("%s No link counts as tested, and only its counters can name one.",
                  adapts
                      ? "Their ports sent other amounts than the forwarding tables would have them."
                      : "The subnet manager's log says why it routed anew."));
}

void subnet_gaps_find(struct gaps *gaps, const struct subnet_watch *watch, bool strict,
                      bool needs_subnets)
{
    tell_of_unasked(gaps, watch, needs_subnets);
    if (watch->split_a_load)
        gaps_add(
            gaps, false,
            xstrdup("the pairs of a bisection took turns, since their routes share links"),
            xstrdup(
                "The forwarding tables leave other links idle meanwhile, so that is no fault of a "
                "cable. Adaptive routing, or hosts in the order of their ports, lets all run at "
                "once."));
    unsigned told = 0;
    for (size_t i = 0; i < watch->subnets.count; i++) {
        const struct subnet_map *map = watch->errors[i].map;
        tell_of_unanswered(gaps, map, strict);
        tell_of_counters(gaps, &watch->errors[i], strict);
        if (!(told & 1U << map->routes))
            tell_of_routes(gaps, map);
        told |= 1U << map->routes;
    }
}
