// Barriers in shared memory, as cuda::barrier and cuda::pipeline use them. A wait is a loop round a
// test, so it gives way to other warps as any polling loop does.
#include "simulator/execute/warp.h"

// libcu++ sleeps for up to a millisecond between two tests, so this outlasts a time limit of 1 s.
enum { TESTS_PER_ROUND = 64, ROUNDS_TO_DEADLOCK = 16 };

struct mbarrier {
    uint32_t expected, pending, bytes;
    bool phase;
};

static struct mbarrier read_state(uint64_t bits)
{
    uint64_t count = low_bits(MBARRIER_COUNT_BITS);
    return (struct mbarrier){bits >> MBARRIER_EXPECTED & count, bits >> MBARRIER_PENDING & count,
                             bits >> MBARRIER_BYTES & count, bits >> MBARRIER_PHASE};
}

static uint64_t state_bits(struct mbarrier state)
{
    uint64_t count = low_bits(MBARRIER_COUNT_BITS);
    return (state.expected & count) << MBARRIER_EXPECTED |
           (state.pending & count) << MBARRIER_PENDING | (state.bytes & count) << MBARRIER_BYTES |
           (uint64_t)state.phase << MBARRIER_PHASE;
}

static void report(const struct warp *warp, const struct access *access, uint32_t lanes,
                   enum mbarrier_step step)
{
    if (!lanes)
        return;
    struct mbarrier_event event = {
        access->site, access->region->address + access->offsets[first_lane(lanes)], step};
    event.site.lanes = lanes;
    events_report(warp->machine->events, EVENT_MBARRIER, &event);
}

// The clock that libcu++ reads while it waits hides such a loop from deadlock.c. So the block is
// stuck if, round after round, every lane that can run fails a test and none arrives.
static void note_failed_test(struct warp *warp, const struct access *access, uint32_t lanes,
                             struct mbarrier state)
{
    struct block *block = warp->block;
    warp->failing_lanes |= lanes;
    if (++block->failed_tests % (TESTS_PER_ROUND * block->warp_count))
        return;
    for (struct warp *other = block->warps; other < block->warps + block->warp_count; other++) {
        if (warp_ready_lanes(other) & ~other->failing_lanes)
            block->failed_tests = 0;
        other->failing_lanes = 0;
    }
    if (block->failed_tests < ROUNDS_TO_DEADLOCK * TESTS_PER_ROUND * block->warp_count)
        return;
    struct sync_error error = {SYNC_MBARRIER_DEADLOCK, access->site, .expected = state.expected,
                               .pending = state.pending};
    error.site.lanes = lanes;
    events_report(warp->machine->events, EVENT_SYNC_ERROR, &error);
    machine_stop(warp->machine);
}

static void test(struct warp *warp, const struct access *access, uint32_t lanes,
                 struct mbarrier state, struct value *result)
{
    uint32_t passed = 0;
    FOR_EACH_LANE(lane, lanes)
    passed |= (access->stored[0]->wide[lane] & 1) != state.phase ? LANE_BITS[lane] : 0;
    value_fill(result, 0, WIDTH_PREDICATE, lanes);
    result->predicate |= passed;
    report(warp, access, passed, MBARRIER_PASSED);
    if (passed != lanes)
        note_failed_test(warp, access, lanes & ~passed, state);
}

static struct mbarrier update(struct warp *warp, const struct access *access, uint32_t lanes,
                              struct mbarrier state, struct value *result)
{
    enum mbarrier_action action = access->site.instruction->memory.mbarrier;
    uint32_t arrived = 0;
    FOR_EACH_LANE(lane, lanes)
    {
        uint32_t count = (uint32_t)access->stored[0]->wide[lane];
        result->wide[lane] = state_bits(state);
        state.expected -= action == MBARRIER_DROP ? count : 0;
        if (action == MBARRIER_ARRIVE || action == MBARRIER_DROP) {
            state.pending -= count;
            arrived |= LANE_BITS[lane];
        } else {
            state.bytes += action == MBARRIER_EXPECT_BYTES ? count : 0 - count;
        }
        state = read_state(state_bits(state));
        if (state.pending || state.bytes)
            continue;
        report(warp, access, arrived, MBARRIER_ARRIVED);
        report(warp, access, LANE_BITS[lane], MBARRIER_COMPLETED);
        arrived = 0;
        state = (struct mbarrier){state.expected, state.expected, .phase = !state.phase};
    }
    report(warp, access, arrived, MBARRIER_ARRIVED);
    result->undefined &= ~lanes;
    warp->idle_turns = warp->block->failed_tests = 0;
    warp->machine->watch.has_changed = true;
    return state;
}

static bool is_garbage(struct warp *warp, const struct access *access, uint32_t lanes)
{
    uint32_t offset = access->offsets[first_lane(lanes)];
    uint64_t bits = access_undefined_bits(access, offset, sizeof(uint64_t));
    if (!bits)
        return false;
    struct undefined_use use = {USE_MBARRIER, access->site, access_origin(access, offset, bits)};
    use.site.lanes = 1U << first_lane(lanes);
    events_report(warp->machine->events, EVENT_UNDEFINED_USE, &use);
    return true;
}

void perform_mbarrier(struct warp *warp, const struct access *access)
{
    const struct instruction *instruction = access->site.instruction;
    struct operand target = instruction->results[0];
    struct value *result =
        instruction->result_count ? warp_value(warp, target) : &warp->machine->scratch[0];
    for (uint32_t rest = access->site.lanes, lanes; rest; rest &= ~lanes) {
        uint32_t offset = access->offsets[first_lane(rest)];
        lanes = rest & lanes_that_hold(access->offsets, offset);
        uint64_t bits;
        memcpy(&bits, access->region->bytes + offset, sizeof bits);
        // Until a barrier is initialised, arrivals are lost and no wait ends.
        if (is_garbage(warp, access, lanes)) {
            value_fill(result, 0, target.width, lanes);
            note_failed_test(warp, access, lanes, (struct mbarrier){0});
        } else if (instruction->memory.mbarrier == MBARRIER_TEST) {
            test(warp, access, lanes, read_state(bits), result);
        } else if (instruction->memory.mbarrier == MBARRIER_ATTACH_COPIES) {
            report(warp, access, lanes, MBARRIER_ATTACHED);
        } else {
            bits = state_bits(update(warp, access, lanes, read_state(bits), result));
            memcpy(access->region->bytes + offset, &bits, sizeof bits);
        }
    }
}
