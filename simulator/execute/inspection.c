// What checkers may ask about the calls that a thread is in.
#include <inttypes.h>

#include "simulator/execute/warp.h"

enum { MAX_SHOWN_FRAMES = 8, MAX_SHOWN_STACK_BYTES = 64 << 10 };

static bool lies_in(const struct frame *frame, const struct instruction *instruction)
{
    const struct function *function = frame->function;
    return instruction >= function->code &&
           instruction < function->code + function->instruction_count;
}

// NULL if the site's first lane has left the function since.
static const struct frame *frame_of(const struct site *site)
{
    const struct group *group =
        warp_group_of((const struct warp *)site->warp, site->lanes & -site->lanes);
    return group && lies_in(group->frame, site->instruction) ? group->frame : NULL;
}

const struct function *site_function(const struct site *site)
{
    return ((const struct warp *)site->warp)->running.frame->function;
}

unsigned site_lines(const struct site *site, source_line *lines, unsigned capacity)
{
    unsigned count = 0;
    const struct instruction *instruction = site->instruction;
    for (const struct frame *frame = frame_of(site); frame && count < capacity;
         instruction = frame->call, frame = frame->caller) {
        const struct line_chain *chain = function_lines_at(frame->function, instruction);
        if (!chain && instruction->line)
            break;
        for (; chain && count < capacity; chain = chain->caller)
            lines[count++] = chain->line;
    }
    return count;
}

static void print_memory(FILE *out, uint64_t address, const struct region *region, uint64_t offset,
                         uint64_t bytes)
{
    fprintf(out, "memory %" PRIx64 " ", address);
    for (uint64_t at = offset; at < offset + bytes; at++)
        fprintf(out, region_undefined_bits(region, at, 1) ? "??" : "%02x", region->bytes[at]);
    fputc('\n', out);
}

static void print_frame(FILE *out, const struct warp *warp, const struct frame *frame,
                        unsigned lane)
{
    static const char *const times[] = {
        [KEPT_LABEL] = "label", [KEPT_STATEMENT] = "statement", [KEPT_WRITE] = "write"};
    uint64_t entry = 0;
    for (uint32_t i = 0; i < frame->function->kept.count; i++) {
        const struct kept_name *kept = &frame->function->kept.items[i];
        if (kept->kind == KEPT_IN_FRAME || kept->kind == KEPT_PARAMETER) {
            uint64_t start = kept->kind == KEPT_IN_FRAME
                                 ? LOCAL_BASE + STACK_START + frame->stack_offset
                                 : warp->machine->program->parameters->address;
            fprintf(out, "value %s %" PRIx64 "\n", kept->name, start + kept->offset);
            continue;
        }
        if (kept->operand.storage != STORAGE_FRAME)
            continue; // no instruction uses it
        const struct value *value = frame_value(frame, kept->operand);
        uint64_t bits = value_lane(value, kept->operand.width, lane);
        if (kept->kind == KEPT_ENTRY)
            entry = bits;
        else if (kept->kind == KEPT_REGISTER && !value_undefined_bits(value, lane))
            fprintf(out, "value %s %" PRIx64 "\n", kept->name, bits);
        else if (kept->kind != KEPT_REGISTER && bits > entry) // or it is left from an earlier call
            fprintf(out, "%s %s %" PRIx64 "\n", times[kept->kind], kept->name, bits);
    }
}

void site_print_frames(const struct site *site, FILE *out,
                       unsigned (*number_module)(void *context, const struct module *module),
                       void *context)
{
    const struct warp *warp = (const struct warp *)site->warp;
    const struct region *parameters = warp->machine->program->parameters;
    unsigned lane = first_lane(site->lanes), shown = 0;
    print_memory(out, parameters->address, parameters, 0,
                 site->warp->block->launch->kernel->parameter_bytes);
    print_memory(out, LOCAL_BASE + STACK_START, &warp->stack, (uint64_t)lane * warp->stack_stride,
                 smaller(warp->stack_stride, MAX_SHOWN_STACK_BYTES));
    for (const struct frame *frame = frame_of(site); frame && shown++ < MAX_SHOWN_FRAMES;
         frame = frame->caller) {
        for (uint32_t i = 0; i < frame->function->variables.count; i++) {
            struct frame_slice slice = frame->function->variables.items[i].slice;
            print_memory(out, LOCAL_BASE + frame_variable_address(frame, i), &warp->stack,
                         stack_position(warp, frame, lane, slice.offset),
                         smaller(slice.bytes, MAX_SHOWN_STACK_BYTES));
        }
        fprintf(out, "frame %x %s\n", number_module(context, frame->function->module),
                frame->function->syntax->name);
        print_frame(out, warp, frame, lane);
    }
}
