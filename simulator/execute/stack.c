// Local addresses. A thread's frames lie one after the other from STACK_START. But a variable whose
// address is taken is known by another address, in the middle of a window of its own, so that a
// pointer still tells which variable it belongs to when it has left it.
#include "simulator/execute/warp.h"

#define WINDOWS_START (UINT64_C(1) << 31)
#define WINDOWS_END (UINT64_C(1) << 32)

enum {
    KEPT_ALIGNMENT = 256,
    // A call takes this part of the addresses that are left, and a deep one less.
    FIRST_SHARE = 16,
};

static uint64_t windows_end(const struct frame *frame)
{
    return frame->windows + ((uint64_t)frame->function->variables.count << frame->window_bits);
}

void frame_place_windows(struct frame *frame)
{
    uint32_t count = frame->function->variables.count;
    frame->windows = frame->caller ? windows_end(frame->caller) : WINDOWS_START;
    if (!count)
        return;
    uint64_t share = (WINDOWS_END - frame->windows) / (FIRST_SHARE + frame->depth) / count,
             needed = 2 * ((uint64_t)frame->function->stack_bytes + KEPT_ALIGNMENT);
    frame->window_bits = 63 - (uint32_t)__builtin_clzll(larger(share, 2 * needed - 1));
}

bool frame_has_windows(const struct frame *frame)
{
    return windows_end(frame) <= WINDOWS_END;
}

uint32_t frame_variable_address(const struct frame *frame, uint32_t index)
{
    return (uint32_t)(frame->windows + ((2 * (uint64_t)index + 1) << (frame->window_bits - 1)) +
                      frame->function->variables.items[index].slice.offset % KEPT_ALIGNMENT);
}

static struct stack_place place_in_windows(const struct frame *frame, uint32_t address)
{
    while (frame && address < frame->windows)
        frame = frame->caller;
    if (!frame || address >= windows_end(frame))
        return (struct stack_place){0};
    uint32_t index = (uint32_t)((address - frame->windows) >> frame->window_bits);
    const struct local_variable *variable = &frame->function->variables.items[index];
    return (struct stack_place){&variable->label, frame->stack_offset + variable->slice.offset,
                                variable->slice.bytes,
                                (int32_t)(address - frame_variable_address(frame, index))};
}

struct stack_place find_in_frames(const struct frame *innermost, uint32_t address)
{
    static const struct label unnamed = {.kind = REGION_LOCAL};
    if (address >= WINDOWS_START)
        return place_in_windows(innermost, address);
    struct stack_place nearest = {0};
    uint64_t least = UINT64_MAX;
    for (const struct frame *frame = innermost; frame && least; frame = frame->caller) {
        for (uint32_t i = 0; i < frame->function->locals.count && least; i++) {
            struct frame_slice local = frame->function->locals.items[i];
            uint32_t start = frame->stack_offset + local.offset;
            int64_t offset = (int64_t)address - STACK_START - start;
            uint64_t gap = offset < 0 ? (uint64_t)-offset
                                      : larger((uint64_t)offset + 1, local.bytes) - local.bytes;
            if (gap < least) {
                least = gap;
                nearest = (struct stack_place){&unnamed, start, local.bytes, offset};
            }
        }
    }
    return nearest;
}

uint64_t position_on_stack(const struct warp *warp, uint64_t address)
{
    if (address >> 32 != LOCAL_BASE >> 32)
        return UINT64_MAX;
    struct stack_place place = find_on_stack(warp, (uint32_t)address);
    return (uint64_t)place.offset < place.bytes ? place.start + (uint64_t)place.offset : UINT64_MAX;
}
