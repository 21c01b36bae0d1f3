// Takes the debugger's orders, and answers its questions.
#include <stdlib.h>
#include <unistd.h>

#include "simulator/debugger/stub.h"

void stub_tell(const struct stub *stub, enum message_type type, const void *body, size_t bytes)
{
    if (!message_send(stub->socket, type, body, bytes))
        _exit(EXIT_FAILURE);
}

static void answer_evaluation(const struct stub *stub, const struct query *query)
{
    struct viewpoint viewpoint = viewpoint_of(stub, query->thread);
    const struct lane_values *values = evaluate(stub, &query->code, viewpoint);
    struct evaluation result = {VALUE_KNOWN, values->bits[first_lane(viewpoint.lanes)],
                                values->wanted_bytes};
    if (values->lost & viewpoint.lanes)
        result.state = VALUE_LOST;
    else if (values->undefined & viewpoint.lanes)
        result.state = VALUE_UNDEFINED;
    else if (values->unreadable & viewpoint.lanes)
        result.state = VALUE_UNREADABLE;
    else if (values->divided_by_zero & viewpoint.lanes)
        result.state = VALUE_DIVIDED_BY_ZERO;
    stub_tell(stub, MESSAGE_REPLY, &result, sizeof result);
}

static void answer_read(const struct stub *stub, const struct query *query)
{
    struct viewpoint viewpoint = viewpoint_of(stub, query->thread);
    uint8_t *data = allocate(2, query->bytes + 1);
    uint64_t count = memory_read(stub, viewpoint.warp, first_lane(viewpoint.lanes), query->address,
                                 query->bytes, data, data + query->bytes);
    memmove(data + count, data + query->bytes, count);
    stub_tell(stub, MESSAGE_REPLY, data, 2 * count);
    free(data);
}

static void answer_buffer(const struct stub *stub, const struct query *query)
{
    struct viewpoint viewpoint = viewpoint_of(stub, query->thread);
    struct memory_place place =
        memory_find(stub, viewpoint.warp, first_lane(viewpoint.lanes), query->address);
    struct buffer_state buffer = {BUFFER_NONE, .start = place.start, .bytes = place.bytes};
    if (place.region) {
        enum region_kind kind = place.label->kind;
        buffer.kind = region_is_shared(place.region)                      ? BUFFER_SHARED
                      : kind == REGION_LOCAL || kind == REGION_PARAMETERS ? BUFFER_PRIVATE
                                                                          : BUFFER_GLOBAL;
        buffer.is_freed = place.region->freed;
        SET_TEXT(buffer.name.message, "%s", buffer_words(&buffer.name, place.label).text);
    }
    stub_tell(stub, MESSAGE_REPLY, &buffer, sizeof buffer);
}

static void take_order(struct stub *stub, struct run_order *order)
{
    free(stub->order);
    stub->order = order;
    struct trigger *triggers = (struct trigger *)(order + 1);
    stub->triggers = triggers;
    stub->accesses.count = 0;
    stub->has_access_trigger = false;
    for (uint32_t i = 0; i < order->trigger_count; i++) {
        stub->has_access_trigger |= triggers[i].kind == TRIGGER_ACCESS;
        fold_constants(&triggers[i].condition);
    }
}

static void take_plan(struct stub *stub, const code_address *plan, size_t bytes)
{
    struct module *module = stub->modules.items[stub->modules.count - 1];
    module->plan.address = *plan;
    module->plan.marks = (const struct mark *)(plan + 1);
    module->plan.count = (uint32_t)((bytes - sizeof *plan) / sizeof(struct mark));
}

enum message_type stub_take_message(struct stub *stub)
{
    enum message_type type;
    void *body;
    size_t bytes;
    if (!message_receive(stub->socket, &type, &body, &bytes))
        _exit(EXIT_FAILURE);
    struct thread_state thread;
    switch (type) {
    case MESSAGE_RUN:
        take_order(stub, body);
        return type;
    case MESSAGE_PLAN:
        take_plan(stub, body, bytes);
        return type;
    case MESSAGE_THREAD:
        thread_describe(stub, ((const struct query *)body)->thread, &thread);
        stub_tell(stub, MESSAGE_REPLY, &thread, sizeof thread);
        break;
    case MESSAGE_EVALUATE:
        answer_evaluation(stub, body);
        break;
    case MESSAGE_READ:
        answer_read(stub, body);
        break;
    case MESSAGE_BUFFER:
        answer_buffer(stub, body);
        break;
    default:
        stub->wants_pause |= type == MESSAGE_PAUSE;
    }
    free(body);
    return type;
}

void stub_serve(struct stub *stub)
{
    while (stub_take_message(stub) != MESSAGE_RUN)
        ;
}

void stub_serve_after(struct stub *stub, enum message_type answer)
{
    while (stub_take_message(stub) != answer)
        ;
    stub_serve(stub);
}
