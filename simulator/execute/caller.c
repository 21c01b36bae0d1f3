// The arguments, the result and the memory of one calling thread.
#include "simulator/execute/caller.h"

#include <string.h>

#include "simulator/execute/warp.h"

struct site caller_site(const struct caller *caller)
{
    struct site site = running_site(caller->warp, caller->instruction);
    site.lanes = 1U << caller->lane;
    return site;
}

static uint32_t position_of(const struct caller *caller, struct frame_slice slice)
{
    return stack_position(caller->warp, caller->warp->running.frame, caller->lane, slice.offset);
}

void caller_read_argument(const struct caller *caller, uint32_t index, void *to, size_t bytes)
{
    const struct call *call = &caller->instruction->call;
    memset(to, 0, bytes);
    if (index < call->argument_count)
        memcpy(to, caller->warp->stack.bytes + position_of(caller, call->arguments[index]),
               smaller(call->arguments[index].bytes, bytes));
}

uint64_t caller_argument(const struct caller *caller, uint32_t index)
{
    uint64_t value;
    caller_read_argument(caller, index, &value, sizeof value);
    return value;
}

void caller_return(const struct caller *caller, uint64_t value)
{
    const struct call *call = &caller->instruction->call;
    if (!call->result_count)
        return;
    uint32_t position = position_of(caller, call->results[0]);
    uint64_t bytes = smaller(call->results[0].bytes, sizeof value);
    memcpy(caller->warp->stack.bytes + position, &value, bytes);
    region_define(&caller->warp->stack, position, bytes);
}

struct span {
    struct region *region;
    uint64_t offset, bytes; // from the address to the end; 0 bytes if there is no memory
};

static struct span span_at(const struct caller *caller, uint64_t address)
{
    struct warp *warp = caller->warp;
    uint64_t offset = position_on_stack(warp, address), stride = warp->stack_stride;
    if (offset < stride)
        return (struct span){&warp->stack, caller->lane * stride + offset, stride - offset};
    struct region *region = warp_find_region(warp, address);
    if (!region || region->freed || address - region->address >= region->size)
        return (struct span){0};
    offset = address - region->address;
    return (struct span){region, offset, region->size - offset};
}

void caller_peek(const struct caller *caller, uint64_t address, void *to, size_t bytes)
{
    struct span span = span_at(caller, address);
    size_t found = smaller(bytes, span.bytes);
    if (span.region)
        memcpy(to, span.region->bytes + span.offset, found);
    memset((char *)to + found, 0, bytes - found);
}

bool caller_poke(const struct caller *caller, uint64_t address, const void *from, size_t bytes)
{
    struct span span = span_at(caller, address);
    if (!span.region || span.bytes < bytes)
        return false;
    memcpy(span.region->bytes + span.offset, from, bytes);
    region_define(span.region, span.offset, bytes);
    return true;
}

bool caller_owns(const struct caller *caller, uint64_t address)
{
    const struct region *region = span_at(caller, address).region;
    return region && (region == &caller->warp->stack || region_is_shared(region));
}

_Noreturn void caller_halt(const struct caller *caller, enum halt_kind kind, const char *text)
{
    warp_halt(caller->warp, caller->instruction, 1U << caller->lane, kind, text);
}
