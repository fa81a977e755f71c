#include "controller/subnet_questions.h"

#include <sys/param.h>

#include "control/protocol.h"
#include "model/subnet.h"

struct asking {
    struct subnet_question *questions;
    size_t count, awaited;
};

cJSON *subnet_question_new(const char *what, uint64_t from)
{
    cJSON *message = message_new("ask_subnet");
    json_put_text(message, "what", what);
    json_put_text(message, "from", guid_show(from).text);
    return message;
}

static bool is_awaited(const struct subnet_question *question)
{
    return question->message && !question->reply;
}

static void on_message(void *context, const struct host *host, const cJSON *message)
{
    struct asking *asking = context;
    size_t number = (size_t)json_int(message, "question", -1);
    if (!json_is(message, "type", "subnet") || number >= asking->count ||
        asking->questions[number].host != host || !is_awaited(&asking->questions[number]))
        return;
    asking->questions[number].reply = cJSON_Duplicate(message, true);
    asking->awaited--;
}

static void give_up(struct asking *asking, struct subnet_question *question,
                    const struct error *why)
{
    question->reply = cJSON_CreateObject();
    json_put_error(question->reply, why);
    asking->awaited--;
}

static void on_lost(void *context, const struct host *host)
{
    struct asking *asking = context;
    struct error problem;
    stored_error_load(&host->problem, &problem);
    for (size_t i = 0; i < asking->count; i++)
        if (asking->questions[i].host == host && is_awaited(&asking->questions[i]))
            give_up(asking, &asking->questions[i], &problem);
}

/* A host that is late is dropped, so that its answer is never taken for that of a later question.
 */
void subnet_questions_ask(struct fleet *fleet, struct subnet_question *questions, size_t count)
{
    struct asking asking = {questions, count, 0};
    int64_t timeout = 0;
    for (size_t i = 0; i < count; i++)
        asking.awaited += is_awaited(&questions[i]);
    fleet->listener = (struct fleet_listener){on_message, on_lost, &asking};
    for (size_t i = 0; i < count && !fleet->interruptions; i++) {
        if (!is_awaited(&questions[i]))
            continue;
        timeout = MAX(timeout, subnet_timeout(json_is(questions[i].message, "what", "ports")));
        json_put_int(questions[i].message, "question", (int64_t)i);
        fleet_send(fleet, questions[i].host, questions[i].message);
        if (!host_is_reached(questions[i].host))
            on_lost(&asking, questions[i].host);
    }
    for (int64_t deadline = clock_now() + timeout + 2 * GRACE;
         asking.awaited && !fleet->interruptions && clock_now() < deadline;)
        fleet_step(fleet);
    struct error interrupted;
    error_set(&interrupted, CAUSE_INTERRUPTED, "the question was interrupted");
    for (size_t i = 0; i < count; i++) {
        if (is_awaited(&questions[i]) && !fleet->interruptions)
            fleet_drop(fleet, questions[i].host, "it did not answer a question about its subnet");
        if (is_awaited(&questions[i]))
            give_up(&asking, &questions[i], &interrupted);
    }
    fleet->listener = (struct fleet_listener){0};
}

void subnet_question_clear(struct subnet_question *question)
{
    cJSON_Delete(question->message);
    cJSON_Delete(question->reply);
    *question = (struct subnet_question){0};
}
