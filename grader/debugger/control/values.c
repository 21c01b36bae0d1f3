// Asks the stub for the value of an expression, and for the memory that holds it.
#include <inttypes.h>

#include "grader/debugger/control/session.h"
#include "grader/debugger/expressions/format.h"
#include "grader/diagnosis/places.h"
#include "grader/sets/elements.h"
#include "grader/support/text.h"

static bool ask(struct session *session, enum message_type type, const struct query *query,
                void *answer, size_t bytes, GError **error)
{
    g_autoptr(GBytes) body = session_is_running(session, error)
                                 ? inferior_ask(session->inferior, type, query, error)
                                 : NULL;
    if (!body)
        return false;
    memset(answer, 0, bytes);
    memcpy(answer, g_bytes_get_data(body, NULL), MIN(bytes, g_bytes_get_size(body)));
    return true;
}

static bool evaluate_in_focus(void *context, const struct code *code, struct evaluation *value,
                              GError **error)
{
    struct session *session = context;
    return ask(session, MESSAGE_EVALUATE, &(struct query){session->focus, .code = *code}, value,
               sizeof *value, error);
}

struct context session_context(struct session *session, const struct call_frame *frame,
                               GError **error)
{
    return (struct context){session->symbols,
                            frame,
                            session->target->program.line,
                            session->history,
                            evaluate_in_focus,
                            session,
                            .error = error};
}

static struct buffer_state buffer_at(struct session *session, struct thread_id thread,
                                     uint64_t address)
{
    struct buffer_state buffer = {0};
    ask(session, MESSAGE_BUFFER, &(struct query){thread, .address = address}, &buffer,
        sizeof buffer, NULL);
    return buffer;
}

static char *buffer_name(const struct session *session, const struct buffer_state *buffer)
{
    struct finding_record record = {.place_count = MIN(buffer->name.place_count, 1)};
    record.places->frame_count = MIN(buffer->name.places->frame_count, MAX_HOST_FRAMES);
    memcpy(record.places->frames, buffer->name.places->frames, sizeof record.places->frames);
    memcpy(record.message, buffer->name.message, sizeof record.message - 1);
    struct finding *named = finding_from_record(
        session->target->executable, &record, (const char *const *)session->target->argument_names);
    char *name = g_strdup(named->message);
    finding_unref(named);
    return name;
}

// "element 3 of the 256 in `d_in`", or NULL if the address is in no buffer that has a size of its
// own.
static char *describe_address(struct session *session, struct thread_id thread, uint64_t address,
                              uint64_t unit)
{
    struct buffer_state buffer = buffer_at(session, thread, address);
    if (buffer.kind == BUFFER_NONE ||
        (buffer.kind == BUFFER_PRIVATE && *buffer.name.message != '`'))
        return NULL;
    g_autofree char *name = buffer_name(session, &buffer);
    int64_t offset = (int64_t)(address - buffer.start);
    bool is_element = unit > 0 && offset % (int64_t)unit == 0;
    unit = is_element ? unit : 1;
    return g_strdup_printf("%s %" PRId64 " of the %" PRIu64 " in %s%s",
                           is_element ? "element" : "byte", offset / (int64_t)unit,
                           buffer.bytes / unit, name,
                           buffer.is_freed ? ", which has been freed" : "");
}

static bool refuse_address(struct session *session, struct thread_id thread, uint64_t address,
                           uint64_t unit, GError **error)
{
    struct buffer_state buffer = buffer_at(session, thread, address);
    g_autofree char *place = describe_address(session, thread, address, unit);
    if (!place)
        return fail(error, EXIT_USAGE,
                    "the address 0x%" PRIx64 " is in no memory that the thread can read.", address);
    bool is_inside =
        address - buffer.start < buffer.bytes && address - buffer.start + unit <= buffer.bytes;
    if (is_inside && !buffer.is_freed)
        return fail(error, EXIT_USAGE, "%s can be read only while a kernel runs.", place);
    return fail(error, EXIT_USAGE, "%s %s.", is_inside ? "that is" : "out of bounds: that would be",
                place);
}

bool value_of_text(struct session *session, struct thread_id thread, const struct call_frame *frame,
                   const char *text, struct value *value, GError **error)
{
    struct context context = session_context(session, frame, error);
    struct term term;
    if (!session_is_running(session, error) || !expression_compile(&context, text, &term))
        return false;
    *value = (struct value){term.type, thread, .is_in_memory = term.is_in_memory};
    if (!ask(session, MESSAGE_EVALUATE, &(struct query){thread, .code = term.code}, &value->result,
             sizeof value->result, error))
        return false;
    if (value->result.state == VALUE_DIVIDED_BY_ZERO)
        return fail(error, EXIT_USAGE, "that divides by zero.");
    if (value->result.state == VALUE_UNREADABLE)
        return refuse_address(session, thread, value->result.bits, value->result.bytes, error);
    if (value->is_in_memory && value->result.state == VALUE_KNOWN &&
        term.type->kind == KIND_ARRAY && !term.type->count) {
        struct value first = {type_pointer_to(&session->symbols->types, term.type->target), thread,
                              .result = value->result};
        value->type = type_array_of(&session->symbols->types, term.type->target,
                                    value_reach(session, &first));
    }
    return true;
}

// Of a number or a pointer: its value, wherever it is.
static struct evaluation loaded(struct session *session, const struct value *value)
{
    struct evaluation result = value->result;
    struct term term = term_of_constant(value->type, result.bits);
    struct context context = session_context(session, NULL, NULL);
    term.is_in_memory = true;
    if (value->is_in_memory && result.state == VALUE_KNOWN && type_is_scalar(value->type) &&
        term_load(&context, &term))
        ask(session, MESSAGE_EVALUATE, &(struct query){value->thread, .code = term.code}, &result,
            sizeof result, NULL);
    return result;
}

unsigned value_remember(struct session *session, const struct value *value)
{
    struct printed_value printed = {value->type, loaded(session, value)};
    return g_array_append_val(session->history, printed)->len;
}

// The bytes that could be read, and then the defined bits of each.
static GByteArray *read_value(struct session *session, const struct value *value, GError **error)
{
    const struct type *type = value->type;
    if (!value->is_in_memory) {
        uint64_t bytes = MIN(type->bytes, sizeof(uint64_t)), raw = value->result.bits;
        uint64_t defined = UINT64_MAX;
        double real;
        memcpy(&real, &raw, sizeof real);
        if (type->kind == KIND_REAL)
            element_set(type->real, &raw, 0, real);
        GByteArray *image =
            g_byte_array_append(g_byte_array_new(), (const guint8 *)&raw, (unsigned)bytes);
        return g_byte_array_append(image, (const guint8 *)&defined, (unsigned)bytes);
    }
    struct query query = {value->thread, value->result.bits,
                          .bytes = MIN(type->bytes, MAX_READ_BYTES)};
    GBytes *body = inferior_ask(session->inferior, MESSAGE_READ, &query, error);
    GByteArray *image = body ? g_bytes_unref_to_array(body) : NULL;
    uint64_t unit = type->kind == KIND_ARRAY ? type->target->bytes : type->bytes;
    if (image && image->len / 2 < MIN(unit, query.bytes)) {
        g_clear_pointer(&image, g_byte_array_unref);
        refuse_address(session, value->thread, query.address, unit, error);
    }
    return image;
}

static struct memory_image image_of(const GByteArray *bytes)
{
    return (struct memory_image){bytes->data, bytes->data + bytes->len / 2, bytes->len / 2};
}

char *value_format(struct session *session, const struct value *value, struct format format,
                   GError **error)
{
    if (value->result.state != VALUE_KNOWN)
        return g_strdup(value->result.state == VALUE_LOST ? "<optimized out>" : UNDEFINED_TEXT);
    g_autoptr(GByteArray) bytes = read_value(session, value, error);
    if (!bytes)
        return NULL;
    struct memory_image image = image_of(bytes);
    g_autofree char *text = format_memory(value->type, image, format.letter);
    if (value->type->kind != KIND_POINTER || format.is_brief || format.letter ||
        g_str_equal(text, UNDEFINED_TEXT))
        return g_steal_pointer(&text);
    uint64_t address;
    memcpy(&address, image.data, sizeof address);
    const struct type *target = value->type->target;
    g_autofree char *place = describe_address(session, value->thread, address,
                                              target->kind == KIND_VOID ? 0 : target->bytes);
    return g_strconcat("(", value->type->name, ") ", text, place ? " <" : NULL, place, ">", NULL);
}

char *value_text(struct session *session, struct thread_id thread, const struct call_frame *frame,
                 const char *text, struct format format)
{
    g_autoptr(GError) error = NULL;
    struct value value;
    char *formatted = value_of_text(session, thread, frame, text, &value, &error)
                          ? value_format(session, &value, format, &error)
                          : NULL;
    return formatted ? formatted : value_obstacle_text(error);
}

char *value_obstacle_text(const GError *obstacle)
{
    g_autofree char *reason =
        g_strdup_printf("<%.*s>", (int)strcspn(obstacle->message, "."), obstacle->message);
    return text_printable(reason);
}

uint64_t value_reach(struct session *session, const struct value *pointer)
{
    const struct type *target = pointer->type->target;
    struct evaluation address = loaded(session, pointer);
    bool can_point = address.state == VALUE_KNOWN && target->kind != KIND_VOID && target->bytes > 0;
    struct buffer_state buffer =
        can_point ? buffer_at(session, pointer->thread, address.bits) : (struct buffer_state){0};
    uint64_t offset = address.bits - buffer.start;
    return !buffer.is_freed && offset < buffer.bytes ? (buffer.bytes - offset) / target->bytes : 0;
}

void value_print_change(struct session *session, const struct value *value, bool has_written)
{
    const struct stop *stop = &session->inferior->stop;
    g_autoptr(GByteArray) bytes = read_value(session, value, NULL);
    if (!bytes)
        return;
    g_autofree char *now = format_memory(value->type, image_of(bytes), 0);
    uint64_t count = bytes->len / 2;
    for (uint32_t i = 0; i < MIN(stop->bytes, MAX_ACCESS_BYTES); i++) {
        uint64_t offset = stop->address + i - value->result.bits;
        if (offset < count) {
            bytes->data[offset] = stop->old[i];
            bytes->data[count + offset] = stop->old_defined[i];
        }
    }
    g_autofree char *before = format_memory(value->type, image_of(bytes), 0);
    if (has_written)
        fprintf(session->out, "Old value = %s\nNew value = %s\n", before, now);
    else
        fprintf(session->out, "Value = %s\n", now);
}

bool value_trigger(struct session *session, const struct value *value, struct trigger *trigger,
                   GError **error)
{
    if (value->is_in_memory && value->result.state != VALUE_KNOWN)
        return fail(error, EXIT_USAGE, "its address is undefined.");
    uint64_t address = value->result.bits;
    struct buffer_state buffer =
        value->is_in_memory ? buffer_at(session, value->thread, address) : (struct buffer_state){0};
    if (!value->is_in_memory || buffer.kind == BUFFER_PRIVATE || address >= INDICES_ADDRESS)
        return fail(error, EXIT_USAGE,
                    "that is not in shared or global memory.%s For a thread's own variable, use "
                    "'break LINE if CONDITION' or 'reverse-next'.",
                    value->type->kind == KIND_POINTER ? " Name an element, as in p[0] or p[0]@8."
                                                      : "");
    if (buffer.kind == BUFFER_NONE || buffer.is_freed || address - buffer.start >= buffer.bytes)
        return refuse_address(session, value->thread, address, value->type->bytes, error);
    *trigger = (struct trigger){TRIGGER_ACCESS, .start = address, .bytes = value->type->bytes};
    if (buffer.kind == BUFFER_SHARED)
        trigger->owner = value->thread;
    return true;
}

char *value_returned(struct session *session, const struct type *type)
{
    struct value value = {
        type, session->focus, true, {VALUE_KNOWN, .bits = session->thread.result_address}};
    bool has_value = type->kind != KIND_VOID && value.result.bits;
    if (has_value && type->kind == KIND_REFERENCE) {
        value.type = type_pointer_to(&session->symbols->types, type->target);
        value.result = loaded(session, &value);
        value.type = type->target;
    }
    g_autofree char *text =
        has_value ? value_format(session, &value, (struct format){0}, NULL) : NULL;
    return text ? g_strdup_printf("$%u = %s", value_remember(session, &value), text) : NULL;
}
