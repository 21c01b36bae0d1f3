// The inner loop: runs a warp until it must wait, or has had its turn.
#include "simulator/execute/warp.h"

enum {
    LOOP_TURNS_PER_TURN = 512,
    // A compare-and-swap loop may fail twice before one of its lanes gets through. To give way
    // sooner would let other warps spoil every try.
    IDLE_TURNS_TO_YIELD = 3,
    IDLE_TURNS_TO_SLEEP = 4 * IDLE_TURNS_TO_YIELD,
    LOOP_TURNS_TO_SLEEP = 64 * LOOP_TURNS_PER_TURN,
};

static inline void compute(struct warp *warp, const struct instruction *instruction, uint32_t lanes)
{
    const struct computation *computation = &instruction->compute;
    struct operand target = instruction->results[0];
    struct value *result = warp_value(warp, target);
    const struct value *a = warp_value(warp, instruction->sources[0]);
    const struct value *b = warp_value(warp, instruction->sources[1]);
    const struct value *c = warp_value(warp, instruction->sources[2]);
    const struct value *d = warp_value(warp, instruction->sources[3]);
    if ((a->undefined | b->undefined | c->undefined | d->undefined) & lanes) {
        compute_with_undefined(warp, instruction);
        return;
    }
    result->undefined &= ~lanes;

    bool is_whole = lanes == ALL_LANES || target.storage == STORAGE_POOL;
    if (is_whole && !computation->reads_own_result) {
        computation->function(result->narrow, a->narrow, b->narrow, c->narrow, d->narrow,
                              computation->mode);
        return;
    }
    struct value *scratch = &warp->machine->scratch[0];
    computation->function(scratch->narrow, a->narrow, b->narrow, c->narrow, d->narrow,
                          computation->mode);
    value_blend(result, scratch, target.width, lanes);
}

static inline uint32_t lanes_that_branch(struct warp *warp, const struct instruction *branch,
                                         uint32_t lanes)
{
    if (!branch->source_count)
        return lanes;
    const struct value *condition = warp_value(warp, branch->sources[0]);
    if (condition->undefined & lanes)
        branch_on_undefined(warp, branch, condition);
    uint32_t taken = (branch->branch.when ? condition->predicate : ~condition->predicate) & lanes;
    if (branch->branch.leaves_barriers)
        warp_note_leavers(warp, branch,
                          branch->branch.leaves_barriers == SIDE_TAKEN ? taken : lanes & ~taken);
    return taken;
}

static void watch_loop(struct warp *warp, const struct instruction *branch)
{
    struct site *widest = &warp->machine->widest_loop;
    if (!widest->warp ||
        branch - branch->branch.target > widest->instruction - widest->instruction->branch.target)
        *widest = running_site(warp, branch);
}

// Counts a turn of a loop. Returns whether other warps should run now, and sets `*state` to say
// whether other lanes of this one should, too.
static inline bool should_yield(struct warp *warp, const struct instruction *branch,
                                enum group_state *state)
{
    if (warp->machine->in_overtime || warp->loop_turns % LOOP_TURNS_PER_TURN == 0)
        watch_loop(warp, branch);
    warp->loop_turns++;
    warp->idle_turns += branch->branch.polls;
    bool is_idle = branch->branch.polls && warp->idle_turns % IDLE_TURNS_TO_YIELD == 0;
    if (!is_idle && warp->loop_turns % LOOP_TURNS_PER_TURN)
        return false;
    if (warp->machine->watch.is_on)
        warp->machine->watch.loop = running_site(warp, branch);
    if ((is_idle && warp->idle_turns % IDLE_TURNS_TO_SLEEP == 0) ||
        warp->loop_turns % LOOP_TURNS_TO_SLEEP == 0)
        *state = GROUP_ASLEEP;
    return true;
}

static void park(struct warp *warp, const struct instruction *next, uint32_t lanes,
                 enum group_state state)
{
    if (lanes)
        warp_add_group(warp, (struct group){warp->running.frame, next, lanes, .state = state});
}

static void report_site(const struct warp *warp, const struct instruction *instruction,
                        enum event event)
{
    struct site site = running_site(warp, instruction);
    events_report(warp->machine->events, event, &site);
}

static inline void report_stretch(const struct warp *warp, const struct instruction *start,
                                  const struct instruction *end, bool splits)
{
    const struct events *events = warp->machine->events;
    if (events->listeners[EVENT_STRETCH].count && start != end)
        events_report(events, EVENT_STRETCH,
                      &(struct stretch){running_site(warp, start), end, splits});
}

// The instructions after which the running lanes are no longer one group that simply goes on.
static void leave_group(struct warp *warp, const struct instruction *instruction)
{
    switch (instruction->operation) {
    case OP_CALL:
        execute_call(warp, instruction);
        break;
    case OP_RETURN:
        execute_return(warp);
        break;
    case OP_EXIT:
        warp_exit_lanes(warp);
        break;
    case OP_BARRIER:
        execute_barrier(warp, instruction);
        break;
    case OP_TRAP:
        warp_halt(warp, instruction, warp->running.lanes, HALT_TRAP, NULL);
    case OP_LATER_CARD:
        warp_halt(warp, instruction, warp->running.lanes, HALT_LATER_CARD,
                  instruction->unsupported);
    default:
        warp_halt(warp, instruction, warp->running.lanes, HALT_UNSUPPORTED,
                  instruction->unsupported);
    }
}

// Runs the running group until it splits, waits, ends, or reaches `meeting`. By then its lanes are
// among the warp's groups again. Returns whether the warp should yield.
static bool run_group(struct warp *warp, const struct instruction *meeting)
{
    const struct instruction *at = warp->running.next, *start = at;
    const uint32_t lanes = warp->running.lanes;
    uint64_t *executed = &warp->machine->instructions;
    while (at != meeting) {
        const struct instruction *instruction = at++;
        *executed += instruction->weight;
        if (instruction->operation == OP_COMPUTE) {
            compute(warp, instruction, lanes);
            continue;
        }
        warp->running.next = instruction;
        switch (instruction->operation) {
        case OP_MARK:
            report_site(warp, instruction, EVENT_MARK);
            break;
        case OP_SPECIAL:
            execute_special(warp, instruction);
            break;
        case OP_PARAMETER:
            execute_parameter(warp, instruction);
            break;
        case OP_LOAD:
        case OP_STORE:
        case OP_ATOMIC:
            execute_access(warp, instruction);
            break;
        case OP_TEXTURE:
            execute_texture(warp, instruction);
            break;
        case OP_SURFACE:
            execute_surface(warp, instruction);
            break;
        case OP_FENCE:
            report_site(warp, instruction, EVENT_FENCE);
            break;
        case OP_COMMIT_COPIES:
            report_site(warp, instruction, EVENT_COPIES_COMMITTED);
            break;
        case OP_AWAIT_COPIES:
            report_site(warp, instruction, EVENT_COPIES_AWAITED);
            break;
        case OP_MATRIX_INPUT:
            execute_matrix_input(warp, instruction);
            break;
        case OP_MATRIX_OUTPUT:
            execute_matrix_output(warp, instruction);
            break;
        case OP_MATRIX: {
            bool is_done = execute_matrix(warp, instruction);
            if (lanes == ALL_LANES)
                break;
            report_stretch(warp, start, at, false);
            park(warp, is_done ? at : instruction, lanes, is_done ? GROUP_READY : GROUP_AT_MATRIX);
            return false;
        }
        case OP_SLEEP:
            execute_sleep(warp, instruction);
            break;
        case OP_NOTHING:
            break;
        case OP_BRANCH: {
            uint32_t taken = lanes_that_branch(warp, instruction, lanes);
            if (!taken && !warp->choosing)
                break;
            report_stretch(warp, start, at, taken && taken != lanes);
            const struct instruction *target = instruction->branch.target;
            enum group_state state = GROUP_READY;
            bool yields = taken && target < at && should_yield(warp, instruction, &state);
            if (taken == lanes && !yields && !warp->choosing && (!meeting || target <= meeting)) {
                at = start = target;
                break;
            }
            park(warp, target, taken, state);
            park(warp, at, lanes & ~taken, GROUP_READY);
            return yields;
        }
        case OP_COLLECTIVE: {
            uint32_t waiting = execute_collective(warp, instruction);
            if (!waiting)
                break;
            report_stretch(warp, start, at, false);
            park(warp, at, lanes & ~waiting, GROUP_READY);
            park(warp, instruction, waiting, GROUP_AT_COLLECTIVE);
            warp_complete_collectives(warp);
            return false;
        }
        default:
            report_stretch(warp, start, at, false);
            leave_group(warp, instruction);
            return false;
        }
    }
    report_stretch(warp, start, at, false);
    park(warp, at, lanes, GROUP_READY);
    return false;
}

enum turn_end warp_run(struct warp *warp)
{
    struct machine *machine = warp->machine;
    for (const struct instruction *meeting; warp_choose_group(warp, &meeting);) {
        bool yields = run_group(warp, warp->choosing ? follow_choices(warp, meeting) : meeting);
        if (machine->watch.is_on)
            deadlock_watch_warp(warp, yields);
        if (machine->instructions > machine->deadline)
            machine_pass_deadline(machine);
        if (!(warp->block->ready_warps >> warp->id.index & 1))
            break;
        if (yields)
            return warp->idle_turns >= IDLE_TURNS_TO_YIELD ? TURN_IDLE : TURN_OVER;
    }
    return TURN_BLOCKED;
}
