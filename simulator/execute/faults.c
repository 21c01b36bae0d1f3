// Works out what a bad address was meant to be.
#include "simulator/execute/warp.h"

// A GPU lets an access pass that misses its buffer by a little, so the simulator goes on as well,
// and the output is judged on its own.
static const int64_t SURVIVABLE_DISTANCE = 1 << 20;
// A 32-bit index that wrapped round, times a large element.
static const uint64_t FARTHEST_INDEX = UINT64_C(1) << 37;
static const uint64_t LOWEST_ADDRESS = UINT64_C(1) << 32;

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

// Of the parameters and variables that the address derives from, the nearest that is a pointer.
static uint64_t nearest_root(const struct warp *warp, const struct access *access, uint64_t address)
{
    uint64_t nearest = 0;
    uint64_t roots = access->site.instruction->memory.roots & ~UNKNOWN_ROOT;
    for (; roots; roots &= roots - 1) {
        uint64_t root = machine_root_address(warp->machine, warp->running.frame->function,
                                             (unsigned)__builtin_ctzll(roots));
        bool is_nearer = !nearest || distance(root, address) < distance(nearest, address);
        if (is_nearer &&
            (warp_find_region(warp, root) || (root >= LOWEST_ADDRESS && is_host_address(root))))
            nearest = root;
    }
    return nearest;
}

static void conclude(struct warp *warp, struct fault *fault)
{
    if (fault->label && fault->kind != FAULT_FREED) {
        uint32_t bytes = (uint32_t)fault->site.instruction->memory.element_bytes *
                         fault->site.instruction->memory.element_count;
        bool starts_inside = fault->offset >= 0 && (uint64_t)fault->offset < fault->size;
        fault->kind = starts_inside && fault->address % bytes ? FAULT_ALIGNMENT : FAULT_BOUNDS;
    }
    bool is_near = fault->offset > -SURVIVABLE_DISTANCE &&
                   fault->offset < (int64_t)fault->size + SURVIVABLE_DISTANCE;
    fault->is_fatal = !fault->label || fault->kind == FAULT_ALIGNMENT || !is_near;
    // The thread whose snapshot is wanted may come to its own fault later.
    fault->is_fatal &= !warp->machine->program->keeps_variables;
    events_report(warp->machine->events, EVENT_FAULT, fault);
    if (fault->is_fatal)
        machine_abandon(warp->machine,
                        fault->kind == FAULT_ALIGNMENT ? LAUNCH_MISALIGNED : LAUNCH_BAD_ADDRESS);
}

// Among the parameters such a pointer has been moved. One that came through memory has not.
static void check_for_parents_memory(struct warp *warp, const struct access *access,
                                     uint64_t address)
{
    uint64_t space = address & ~(PARENTS_OFFSET | UINT32_MAX);
    bool is_own = access->region || access->site.instruction->memory.space == SPACE_SHARED;
    if (warp->machine->launch->is_child && !is_own && (space == SHARED_BASE || space == LOCAL_BASE))
        warp_halt(warp, access->site.instruction, access->site.lanes, HALT_PARENTS_MEMORY,
                  space == SHARED_BASE ? "shared" : "local");
}

void report_fault(struct warp *warp, const struct access *access, uint64_t address)
{
    check_for_parents_memory(warp, access, address);
    // An unsigned index that has wrapped round takes a local address beyond its 32 bits.
    if (address - LOCAL_BASE < FARTHEST_INDEX && !warp->machine->launch->is_child) {
        report_stack_fault(warp, access, (uint32_t)address);
        return;
    }
    struct fault fault = {FAULT_WILD, access->site, access->kind, .address = address};
    const struct region *region = access->region;
    uint64_t root = nearest_root(warp, access, address);
    bool is_certain = !(access->site.instruction->memory.roots & UNKNOWN_ROOT);
    if (root && (is_certain || (!region && distance(root, address) < FARTHEST_INDEX)))
        region = warp_find_region(warp, root);
    else
        root = 0;

    if (region) {
        fault.kind = region->freed ? FAULT_FREED : FAULT_BOUNDS;
        fault.label = region->label;
        fault.freed_at = region->freed_at;
        fault.size = region->size;
        fault.offset = (int64_t)(address - region->address);
        if (region_is_shared(region))
            fault.offset = (int32_t)fault.offset;
    } else if (root || is_host_address(address)) {
        fault.kind = FAULT_HOST;
    } else if (address < LOWEST_ADDRESS) {
        fault.kind = FAULT_NULL;
    }
    conclude(warp, &fault);
}

void report_stack_fault(struct warp *warp, const struct access *access, uint32_t address)
{
    struct stack_place place = find_on_stack(warp, address);
    struct fault fault = {FAULT_WILD,  access->site,           access->kind,       address,
                          place.label, .offset = place.offset, .size = place.bytes};
    if (!fault.label && warp->machine->launch->is_child)
        warp_halt(warp, access->site.instruction, access->site.lanes, HALT_PARENTS_MEMORY, "local");
    conclude(warp, &fault);
}
