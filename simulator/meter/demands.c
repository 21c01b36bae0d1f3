// Puts a price on all that has been counted.
#include <math.h>
#include <stdlib.h>

#include "simulator/meter/tallies.h"

// In cycles.
enum {
    LONE_PASS_CYCLES = 2, // one warp cannot keep the banks busy
    SECTORS_PER_CYCLE = 2,
    CYCLES_PER_ARRIVAL = 2, // at a barrier
    CONSTANT_LATENCY = 17,
    TEXTURE_LATENCY = 110, // more than a load's
    HOST_LATENCY = 2000,
};

// The slowest of a warp's lanes sets the pace, and an atomic has work to do in L2.
static const double WARP_DELAY = 1.08, ATOMIC_DELAY = 1.5;
// So much of L2 may still hold a launch's results when that ends.
static const double UNWRITTEN_SHARE = 0.45;

// For the schedule, a third state: as if all data were in L1.
enum { NEAR = CACHE_STATES, SCHEDULES };

struct pricing {
    struct meter *meter;
    double cycle;                       // microseconds
    double atomic_turn;                 // the same, as the busiest part of L2 sets the pace
    double written_share[CACHE_STATES]; // of the dirty bytes, that reach DRAM before the end
    struct demands *totals;
};

static double share(double part, double whole, double otherwise)
{
    return whole > 0 ? part / whole : otherwise;
}

static double microseconds_for(double bytes, double gigabytes_per_second)
{
    return bytes / gigabytes_per_second / 1000;
}

// How many lines each one that was replayed through L2 stands for.
static double l2_scale(const struct meter *meter, const struct access_sums *sums)
{
    return share((double)(sums->l2_lines << meter->l2_shift), sums->outcomes.l2_lines, 0);
}

static double atomic_turn_microseconds(const struct card_model *card, const struct recorder *sum)
{
    double all = 0, longest = 0;
    for (unsigned first = 0; sum->has_atomics && first < ATOMIC_SECTORS;
         first += SECTORS_PER_SLICE) {
        double slice = 0;
        for (unsigned i = first; i < first + SECTORS_PER_SLICE; i++) {
            slice += (double)sum->atomic_turns[i];
            longest = fmax(longest, (double)sum->float_turns[i] * card->float_atomic_nanoseconds);
        }
        all += slice;
        longest = fmax(longest, slice * card->atomic_nanoseconds);
    }
    return fmax(share(longest, all, 0), card->atomic_nanoseconds / card->atomic_slices) / 1000;
}

// A launch among others also pays for writing what the one before it has left.
static void find_written_shares(struct pricing *pricing, const struct recorder *sum)
{
    double bytes = 0;
    for (uint32_t f = 0; f < sum->used.count; f++) {
        const struct function_tally *tally = sum->used.items[f];
        for (uint32_t i = 0; i < tally->plan->function->instruction_count; i++)
            if (tally->accesses[i][false])
                bytes += tally->accesses[i][false]->sums.outcomes.written_bytes[COLD] *
                         l2_scale(pricing->meter, &tally->accesses[i][false]->sums);
    }
    double room = UNWRITTEN_SHARE * pricing->meter->card->l2_mebibytes * (1 << 20);
    pricing->written_share[COLD] = bytes / (bytes + room);
    pricing->written_share[WARM] = 1;
}

// That an access has to wait for it with any of its lines.
static double chance_of_dram(const struct meter *meter, const struct access_sums *sums, int state)
{
    const struct outcomes *outcomes = &sums->outcomes;
    double fresh = share(outcomes->fresh_lines, outcomes->l1_lines, 1) * (double)sums->lines;
    double each = outcomes->l2_lines > 0
                      ? outcomes->l2_waits[state] /
                            fmax(fmin(outcomes->l2_lines, fresh / l2_scale(meter, sums)), 1)
                      : state == COLD;
    double none = 1, lines = share(outcomes->fresh_lines, outcomes->fresh_waits, 1);
    for (int line = 0; line < lines; line++)
        none *= 1 - fmin(each, 1) * fmin(lines - line, 1);
    return share(outcomes->fresh_waits, outcomes->l1_accesses, 1) * (1 - none);
}

static double load_latency(const struct meter *meter, const struct instruction *instruction,
                           const struct access_sums *sums, int state)
{
    const struct card_model *card = meter->card;
    const struct outcomes *outcomes = &sums->outcomes;
    if (!sums->lines)
        return CONSTANT_LATENCY;
    double near = card->l1_cycles + (instruction->operation == OP_TEXTURE ? TEXTURE_LATENCY : 0);
    if (state == NEAR)
        return near;
    if (sums->host_sectors)
        return HOST_LATENCY;
    double to_l2 = share(outcomes->l1_waits, outcomes->l1_accesses, 1);
    double l2 = card->l2_cycles * (instruction->operation == OP_ATOMIC ? ATOMIC_DELAY : 1);
    return near + to_l2 * (WARP_DELAY * l2 - card->l1_cycles) +
           chance_of_dram(meter, sums, state) * WARP_DELAY * (card->dram_cycles - card->l2_cycles);
}

static struct pace pace_of(const struct meter *meter, const struct function_tally *tally,
                           uint32_t index, struct pace usual, int state)
{
    const struct instruction *instruction = &tally->plan->function->code[index];
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        const struct access_tally *access = tally->accesses[index][is_shared];
        if (!access || !access->sums.counts.times)
            continue;
        const struct access_sums *sums = &access->sums;
        double far = share(sums->outcomes.l2_sectors, sums->outcomes.l1_accesses, 0);
        double passes = fmax((double)sums->cycles / usual.runs, far / SECTORS_PER_CYCLE);
        usual.issue =
            is_shared && passes == 0 ? 0 : fmaxf(usual.issue, (float)(LONE_PASS_CYCLES * passes));
        usual.latency = (float)((is_shared ? meter->card->shared_cycles
                                           : load_latency(meter, instruction, sums, state)) +
                                LONE_PASS_CYCLES * passes);
    }
    return usual;
}

static double dram_bytes(const struct pricing *pricing, const struct access_sums *sums, int state)
{
    // Too few lines for any to be in the sample.
    if (!sums->l2_lines && state == COLD)
        return (double)smaller(
            smaller(sums->counts.sectors * SECTOR_BYTES, sums->counts.buffer_bytes),
            (uint64_t)LINE_BYTES << pricing->meter->l2_shift);
    return l2_scale(pricing->meter, sums) *
           (sums->outcomes.read_bytes[state] +
            sums->outcomes.written_bytes[state] * pricing->written_share[state]);
}

static void add_traffic(const struct pricing *pricing, const struct instruction *instruction,
                        const struct access_sums *sums, struct demand *demand)
{
    const struct card_model *card = pricing->meter->card;
    const struct outcomes *outcomes = &sums->outcomes;
    double read = instruction->operation == OP_STORE || instruction->operation == OP_ATOMIC ? 0
                  : outcomes->l1_lines > 0
                      ? outcomes->l2_sectors / outcomes->l1_lines * (double)sums->lines
                      : (double)sums->counts.sectors;
    demand->busy[RESOURCE_L2] =
        microseconds_for(read * SECTOR_BYTES, card->l2_read_gigabytes_per_second) +
        microseconds_for((double)sums->written_quarters * SECTOR_BYTES / 4,
                         card->l2_write_gigabytes_per_second);
    demand->busy[RESOURCE_ATOMICS] = (double)sums->atomic_turns * pricing->atomic_turn;
    demand->busy[RESOURCE_BUS] = microseconds_for((double)sums->host_sectors * SECTOR_BYTES,
                                                  card->pinned_gigabytes_per_second);
    demand->busy[RESOURCE_DRAM] =
        microseconds_for(dram_bytes(pricing, sums, COLD), card->dram_gigabytes_per_second);
}

// On a full card, blocks take each other's room in L1, and all that is written reaches DRAM.
static void add_crowding(const struct pricing *pricing, const struct instruction *instruction,
                         const struct access_sums *sums)
{
    const struct card_model *card = pricing->meter->card;
    const struct outcomes *outcomes = &sums->outcomes;
    double *busy = pricing->totals->crowded.busy;
    double more = fmax(outcomes->crowded_l2_sectors - outcomes->l2_sectors, 0);
    if (instruction->operation != OP_STORE && instruction->operation != OP_ATOMIC)
        busy[RESOURCE_L2] += microseconds_for(share(more, outcomes->l1_lines, 0) *
                                                  (double)sums->lines * SECTOR_BYTES,
                                              card->l2_read_gigabytes_per_second);
    busy[RESOURCE_DRAM] +=
        microseconds_for(l2_scale(pricing->meter, sums) * outcomes->written_bytes[COLD] *
                             (1 - pricing->written_share[COLD]),
                         card->dram_gigabytes_per_second);
}

// Adds a cost to the totals, and reports it.
static void settle(const struct pricing *pricing, const struct cost *cost, double warm_latency,
                   double warm_dram_bytes)
{
    struct demand warm = cost->demand;
    warm.memory_latency += warm_latency - warm.latency;
    warm.latency = warm_latency;
    warm.busy[RESOURCE_DRAM] =
        microseconds_for(warm_dram_bytes, pricing->meter->card->dram_gigabytes_per_second);
    demand_add(&pricing->totals->cold, &cost->demand, 1);
    demand_add(&pricing->totals->warm, &warm, 1);
    demand_add(&pricing->totals->crowded, &cost->demand, 1);
    events_report(pricing->meter->events, EVENT_COST, cost);
}

static void price_access(const struct pricing *pricing, const struct instruction *instruction,
                         const struct access_tally *access, bool is_shared, struct cost *cost)
{
    const struct access_sums *sums = &access->sums;
    double cycle = pricing->cycle / pricing->meter->card->multiprocessors;
    cost->demand.busy[is_shared ? RESOURCE_SHARED : RESOURCE_L1] += (double)sums->cycles * cycle;
    if (!is_shared) {
        add_traffic(pricing, instruction, sums, &cost->demand);
        add_crowding(pricing, instruction, sums);
    } else if (!sums->cycles) {
        cost->demand.busy[RESOURCE_ISSUE] = 0;
    }
    if (sums->is_local)
        cost->activity = ACTIVITY_LOCAL;
    if (!sums->is_unlisted) {
        cost->activity = (is_shared ? ACTIVITY_SHARED_LOAD : ACTIVITY_GLOBAL_LOAD) +
                         (instruction->operation - OP_LOAD);
        cost->counts = sums->counts;
        cost->counts.widest = is_shared ? sums->sample.bytes : instruction->memory.element_bytes;
        cost->counts.cycles = sums->cycles;
        cost->counts.needed_cycles = sums->needed_cycles;
        cost->counts.busiest_word = words_busiest(access->words);
        cost->stride_votes = sums->stride_votes;
        cost->sample = &sums->sample;
    }
    cost->counts.times = sums->counts.times;
    cost->counts.dram_bytes = (uint64_t)fmax(dram_bytes(pricing, sums, COLD), 0);
}

static void count_arithmetic(const struct instruction *instruction, const struct price *price,
                             const struct step_tally *step, struct cost *cost)
{
    struct profile_counts *counts = &cost->counts;
    counts->times = (uint64_t)step->runs;
    counts->threads = (uint64_t)step->lanes;
    *(price->is_double ? &counts->double_flops : &counts->flops) = price->flops * counts->threads;
    if (instruction->operation == OP_BRANCH && instruction->source_count) {
        cost->activity = ACTIVITY_BRANCH;
        counts->divergent = step->splits;
    } else if (instruction->operation == OP_MATRIX && instruction->matrix.step == MATRIX_MULTIPLY) {
        counts->tensor_multiply_adds = counts->times * instruction->matrix.operation->multiply_adds;
    } else if (price->is_double) {
        cost->activity = ACTIVITY_DOUBLES;
    }
}

static void price_instruction(const struct pricing *pricing, const struct function_tally *tally,
                              uint32_t index, const double *latencies)
{
    const struct meter *meter = pricing->meter;
    const struct instruction *instruction = &tally->plan->function->code[index];
    const struct step_tally *step = &tally->steps[index];
    source_line caller = tally->caller_line == UINT32_MAX ? 0 : tally->caller_line;
    struct cost cost = {.line = instruction->line ? instruction->line : caller,
                        .activity = ACTIVITY_ARITHMETIC};
    usual_pace(meter->card, tally->plan, index, cost.demand.busy);
    // Under a predicate, an instruction takes its turn whether or not any lane does it.
    double issued = (double)larger(
        (uint64_t)step->runs, (uint64_t)tally->steps[tally->plan->steps[index].issued_with].runs);
    for (int unit = 0; unit <= RESOURCE_L1; unit++)
        cost.demand.busy[unit] *= issued * pricing->cycle / meter->card->multiprocessors;
    cost.demand.latency = latencies[COLD] * pricing->cycle;
    cost.demand.memory_latency = (latencies[COLD] - latencies[NEAR]) * pricing->cycle;

    // An instruction with a generic address may have gone to both kinds of memory.
    double warm_latency = latencies[WARM] * pricing->cycle;
    bool is_settled = false;
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        const struct access_tally *access = tally->accesses[index][is_shared];
        if (!access || !access->sums.counts.times)
            continue;
        price_access(pricing, instruction, access, is_shared, &cost);
        settle(pricing, &cost, warm_latency, dram_bytes(pricing, &access->sums, WARM));
        cost = (struct cost){.line = cost.line, .activity = ACTIVITY_ARITHMETIC};
        warm_latency = 0;
        is_settled = true;
    }
    if (is_settled)
        return;
    count_arithmetic(instruction, &tally->plan->steps[index].price, step, &cost);
    settle(pricing, &cost, warm_latency, 0);
}

// ptxas says only how many spills there are in the code. They are taken to run as often as the mean
// instruction does.
static void price_spills(const struct pricing *pricing, const struct function *function,
                         double runs)
{
    const struct card_model *card = pricing->meter->card;
    double loads = runs * function->resources.spill_loads / sizeof(uint32_t);
    double stores = runs * function->resources.spill_stores / sizeof(uint32_t);
    double cycle = pricing->cycle / card->multiprocessors;
    struct cost cost = {.activity = ACTIVITY_SPILLS, .counts.times = (uint64_t)(loads + stores)};
    cost.demand.busy[RESOURCE_ISSUE] = (loads + stores) * cycle / SCHEDULERS_PER_MULTIPROCESSOR;
    cost.demand.busy[RESOURCE_L1] = (loads + stores) * cycle;
    cost.demand.busy[RESOURCE_L2] =
        microseconds_for(stores * LINE_BYTES, card->l2_write_gigabytes_per_second);
    cost.demand.latency = (loads + stores) * LONE_PASS_CYCLES * 2 * pricing->cycle;
    if (cost.counts.times)
        settle(pricing, &cost, cost.demand.latency, 0);
}

static void price_function(const struct pricing *pricing, const struct function_tally *tally)
{
    const struct meter *meter = pricing->meter;
    const struct function *function = tally->plan->function;
    uint32_t count = function->instruction_count;
    struct pace *paces = allocate((size_t)SCHEDULES * count, sizeof *paces);
    double *cycles = allocate((size_t)SCHEDULES * count, sizeof *cycles), runs = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct step_tally *step = &tally->steps[i];
        step[1].runs += step->runs;
        step[1].lanes += step->lanes;
        if (step->runs <= 0)
            continue;
        runs += (double)step->runs / count;
        struct pace usual = usual_pace(meter->card, tally->plan, i, (double[RESOURCE_COUNT]){0});
        usual.runs = (double)step->runs;
        if (function->code[i].operation == OP_BARRIER)
            usual.issue += (float)(CYCLES_PER_ARRIVAL * meter->model.division.block_warps);
        usual.jumps = (double)step->jumps;
        for (int state = 0; state < SCHEDULES; state++)
            paces[state * count + i] = pace_of(meter, tally, i, usual, state);
    }
    for (size_t state = 0; state < SCHEDULES; state++)
        schedule_alone(tally->plan, paces + state * count, meter->model.registers,
                       cycles + state * count);
    for (uint32_t i = 0; i < count; i++)
        if (tally->steps[i].runs > 0 || tally->steps[tally->plan->steps[i].issued_with].runs > 0)
            price_instruction(
                pricing, tally, i,
                (const double[]){cycles[i], cycles[count + i], cycles[2 * count + i]});
    price_spills(pricing, function, runs);
    free(paces);
    free(cycles);
}

struct demands find_demands(struct meter *meter, const struct recorder *sum)
{
    struct demands demands = {0};
    struct pricing pricing = {meter, 1 / meter->card->gigahertz / 1000,
                              atomic_turn_microseconds(meter->card, sum), .totals = &demands};
    find_written_shares(&pricing, sum);
    for (uint32_t i = 0; i < sum->used.count; i++)
        price_function(&pricing, sum->used.items[i]);
    return demands;
}
