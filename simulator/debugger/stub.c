#include "simulator/debugger/stub.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOMENTS_BETWEEN_POLLS = 1 << 12 };

// The channel's observer is given nothing else. A finding may come from any host thread, and from
// none of the runtime's calls.
static struct stub *listening;
static pthread_mutex_t socket_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pid_t debugged_process;

static void send_hits(struct stub *stub)
{
    if (stub->hits.count)
        stub_tell(stub, MESSAGE_HIT, stub->hits.items, stub->hits.count * sizeof *stub->hits.items);
    stub->hits.count = 0;
}

static void halt(struct stub *stub, struct stop *stop)
{
    const struct launch *launch = stub->machine->launch;
    stop->hit.time = stub->time;
    if (launch) {
        stop->launch = (struct launch_state){launch->serial, .blocks_ended = launch->blocks_ended,
                                             .place = *launch->place};
        memcpy(stop->launch.grid, launch->grid, sizeof launch->grid);
        memcpy(stop->launch.block, launch->block, sizeof launch->block);
        SET_TEXT(stop->launch.kernel, "%s", launch->name);
    }
    pthread_mutex_lock(&socket_lock);
    if (launch && !stub->is_replay)
        machine_flush_output(stub->machine);
    fflush(stdout);
    unsigned seconds_to_live = alarm(0);
    send_hits(stub);
    stub_tell(stub, MESSAGE_STOP, stop, sizeof *stop);
    stub_serve_after(stub, MESSAGE_HEARD);
    stub->wants_pause = false;
    alarm(seconds_to_live);
    pthread_mutex_unlock(&socket_lock);
}

static void take_waiting_messages(struct stub *stub)
{
    pthread_mutex_lock(&socket_lock);
    send_hits(stub);
    while (poll(&(struct pollfd){stub->socket, .events = POLLIN}, 1, 0) > 0)
        stub_take_message(stub);
    pthread_mutex_unlock(&socket_lock);
}

static void make_checkpoint(struct stub *stub, bool begins_launch)
{
    pthread_mutex_lock(&socket_lock);
    checkpoint_make(stub, begins_launch);
    pthread_mutex_unlock(&socket_lock);
}

// At a moment that no trigger can have.
static void stop_if_due(struct stub *stub)
{
    if (stub->time >= stub->order->until)
        halt(stub, &(struct stop){.reason = STOP_TIME});
}

__attribute__((noinline)) static void test_moment(struct stub *stub, const struct site *site)
{
    static struct stop stop; // too large to clear each time
    bool is_hit = stub->time >= stub->order->from && triggers_test(stub, site, &stop);
    stub->accesses.count = 0;
    if (!is_hit && !stub->wants_pause && stub->time < stub->order->until)
        return;
    stop.reason = is_hit ? STOP_TRIGGER : stub->wants_pause ? STOP_PAUSE : STOP_TIME;
    if (!is_hit)
        stop.hit = (struct hit){.thread = site_thread_id(site), .lanes = site->lanes};
    halt(stub, &stop);
}

static void pass_moment(struct stub *stub, const struct site *site, const struct mark *mark)
{
    stub->time++;
    if (mark->kind == MARK_STATEMENT && stub->machine->instructions >= stub->next_checkpoint)
        make_checkpoint(stub, false);
    if (stub->time % MOMENTS_BETWEEN_POLLS == 0)
        take_waiting_messages(stub);
    if (triggers_may_hit(stub, mark) || stub->wants_pause || stub->time >= stub->order->until)
        test_moment(stub, site);
}

static void assign(struct slot *restrict slot, const struct value *restrict value, enum width width,
                   uint32_t lanes)
{
    if (lanes == ALL_LANES && width == WIDTH_32) {
        for (int lane = 0; lane < WARP_SIZE; lane++)
            slot->bits[lane] = value->narrow[lane];
    } else if (lanes == ALL_LANES && width == WIDTH_64) {
        memcpy(slot->bits, value->wide, sizeof slot->bits);
    } else {
        FOR_EACH_LANE(lane, lanes)
        slot->bits[lane] = value_lane(value, width, lane);
    }
    slot->known = (slot->known & ~lanes) | (lanes & ~value->undefined);
    slot->lost &= ~lanes;
}

static void on_mark(void *state, const void *event)
{
    const struct site *site = event;
    const struct warp *warp = (const struct warp *)site->warp;
    const struct mark *mark = site->instruction->mark.planned;
    struct slot *slots = frame_slots(warp->running.frame);
    struct operand source = site->instruction->sources[0];
    switch (mark->kind) {
    case MARK_ENTRY:
        for (uint32_t i = 0; i < warp->running.frame->function->marked->slot_count; i++)
            slots[i].known = slots[i].lost = 0;
        break;
    case MARK_REGISTER:
        assign(&slots[mark->slot], warp_value(warp, source), source.width, site->lanes);
        break;
    case MARK_CONSTANT:
        FOR_EACH_LANE(lane, site->lanes)
        slots[mark->slot].bits[lane] = mark->constant;
        slots[mark->slot].known |= site->lanes;
        slots[mark->slot].lost &= ~site->lanes;
        break;
    case MARK_FORGET:
    case MARK_LOSE:
        slots[mark->slot].known &= ~site->lanes;
        slots[mark->slot].lost &= ~site->lanes;
        slots[mark->slot].lost |= mark->kind == MARK_LOSE ? site->lanes : 0;
        break;
    default:
        pass_moment(state, site, mark);
    }
}

static void on_access(void *state, const void *event)
{
    struct stub *stub = state;
    if (stub->has_access_trigger)
        triggers_note_access(stub, event);
}

static void on_launch_begin(void *state, const void *event)
{
    struct stub *stub = state;
    stub->time++;
    stub->blocks_begun = 0;
    if (!((const struct launch *)event)->is_child) {
        take_waiting_messages(stub);
        make_checkpoint(stub, true);
    }
    stop_if_due(stub);
}

static void on_block_begin(void *state, const void *event)
{
    (void)event;
    ((struct stub *)state)->blocks_begun++;
}

// Host code has effects outside the process, and may not do the same twice. So it is never
// replayed.
static void on_host_launch_end(void *state, const void *event)
{
    (void)event;
    struct stub *stub = state;
    stub->time++;
    while (stub->is_replay)
        halt(stub, &(struct stop){.reason = STOP_LAUNCH_END});
}

static void send_transfer(const struct stub *stub, struct transfer_record *record)
{
    record->time = stub->time;
    pthread_mutex_lock(&socket_lock);
    if (!stub->is_replay)
        stub_tell(stub, MESSAGE_TRANSFER, record, sizeof *record);
    pthread_mutex_unlock(&socket_lock);
}

static void on_transfer(void *state, const void *event)
{
    const struct transfer *transfer = event;
    if (!transfer->to)
        return;
    struct transfer_record record = {.start = transfer->to->address + transfer->to_offset,
                                     .bytes = transfer->bytes,
                                     .frame_count = transfer->place->frame_count};
    SET_TEXT(record.call, "%s", transfer->call);
    memcpy(record.frames, transfer->place->frames, sizeof record.frames);
    send_transfer(state, &record);
}

static void on_allocation(void *state, const void *event)
{
    const struct region *region = event;
    if (region->label->is_argument)
        send_transfer(state, &(struct transfer_record){.start = region->address,
                                                       .bytes = region->size,
                                                       .is_argument = true,
                                                       .is_filled = !region->undefined_count,
                                                       .argument = region->label->argument});
}

static void on_finding(const struct finding_record *finding)
{
    struct stub *stub = listening;
    if (!stub->is_replay && getpid() != debugged_process)
        return;
    pthread_mutex_lock(&socket_lock);
    stub->time += stub->machine->launch != NULL;
    if (stub->is_replay) {
        stop_if_due(stub);
    } else {
        stub_tell(stub, MESSAGE_FINDING, finding, sizeof *finding);
        halt(stub, &(struct stop){.reason = STOP_FINDING});
    }
    pthread_mutex_unlock(&socket_lock);
}

static void plan_module(void *state, struct module *module)
{
    struct stub *stub = state;
    const char *start =
        memmem(module->text, module->text_bytes, MODULE_START, strlen(MODULE_START));
    module->plan.text = start ? start : module->text;
    ARRAY_PUSH(stub->modules, module);
    pthread_mutex_lock(&socket_lock);
    stub_tell(stub, MESSAGE_MODULE, module->plan.text,
              module->text_bytes - (size_t)(module->plan.text - module->text));
    stub_serve_after(stub, MESSAGE_PLAN);
    pthread_mutex_unlock(&socket_lock);
}

void stub_start(struct reporter *reporter, struct machine *machine)
{
    struct stub *stub = listening = allocate(1, sizeof *stub);
    *stub = (struct stub){machine, channel_move_aside(LIVE_FD),
                          .replay_socket = channel_move_aside(REPLAY_FD)};
    machine->program->plan_module = plan_module;
    machine->program->debugger = stub;
    events_listen(reporter->events, EVENT_MARK, on_mark, stub);
    events_listen(reporter->events, EVENT_ACCESS, on_access, stub);
    events_listen(reporter->events, EVENT_SHARED_ACCESS, on_access, stub);
    events_listen(reporter->events, EVENT_LAUNCH_BEGIN, on_launch_begin, stub);
    events_listen(reporter->events, EVENT_BLOCK_BEGIN, on_block_begin, stub);
    events_listen(reporter->events, EVENT_HOST_LAUNCH_END, on_host_launch_end, stub);
    events_listen(reporter->events, EVENT_TRANSFER, on_transfer, stub);
    events_listen(reporter->events, EVENT_ALLOCATION, on_allocation, stub);
    channel_observe_findings(on_finding);

    // So that gdb can attach to the host code, where Linux lets only a parent do that.
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    int32_t process = debugged_process = getpid();
    stub_tell(stub, MESSAGE_STARTED, &process, sizeof process);
    stub_serve(stub);
}
