#include "grader/diagnosis/buffer_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grader/diagnosis/statements.h"
#include "grader/support/text.h"

enum { LONGEST_LINE_BYTES = 16384 }; // of machine code

#define RUNTIME_ALLOCATION "cuda(?:Malloc|HostAlloc)"
// Each variable of a declaration of that template.
#define DECLARED(type)                                       \
    "(?:\\b" type "\\s*<[^;(){}]*>|\\G(?!^),)\\s*(\\w+)\\s*" \
    "(\\((?:[^()]++|(?2))*\\)|{[^{}]*}|=[^,;]*)\\s*"
#define GROWTH "resize|reserve|assign|insert|push_back|emplace_back"
#define GROWN "([A-Za-z_][\\w.]*)\\.(?:" GROWTH ")\\s*\\("

static char *name_in(const char *statement)
{
    static const char *const patterns[] = {
        "cudaHostRegister\\s*\\(\\s*(?:\\([^()]*\\)\\s*)?&?\\s*([A-Za-z_]\\w*)",
        ("(?i:alloc)\\w*\\s*(?:<[^<>]*>)?\\s*\\([^,;]*?&\\s*\\(?\\s*"
         "([A-Za-z_](?:[\\w.]|->|\\[\\w+\\])*)"),
        "(?:_|\\b)vector\\s*<.*>\\s*(\\w+)\\s*[({=]",
        (GROWN),
        "^[^(=]*?([A-Za-z_][\\w.]*)\\s*=[^=]",
        "cudaMalloc\\w*\\s*\\(\\s*(?:\\([^()]*\\)\\s*)?(\\w+)\\s*,",
    };
    char *name = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(patterns) && !name; i++)
        name = text_capture(patterns[i], statement);
    return name;
}

// The ways in which a line allocates. Where it does so several times, the machine code tells which
// call is which.
static const struct allocator {
    const char *source; // its group is the name, or else name_in() finds that in the match
    const char *symbol;
} ALLOCATORS[] = {
    {"\\b" RUNTIME_ALLOCATION "\\w*[^;(]*\\((?:[^,;]*,)?", RUNTIME_ALLOCATION},
    {DECLARED("device_vector"), "13device_vectorI.*EC[12][EI]"},
    {DECLARED("(?:host_)?vector"), "^_ZN(St6|6thrust\\w*11host_)vectorI.*EC[12][EI]"},
    {GROWN, "^_ZNSt6vectorI.*E\\d+(" GROWTH ")"},
    {"([A-Za-z_][\\w.]*)\\s*=[^=;,]*?\\b(?:(?:m|c|re|aligned_)alloc\\s*\\(|new\\b)",
     "^((m|c|re|aligned_)alloc\\b|_Zn[wa]m)"},
};

static GPtrArray *names_in(const char *statements, const struct allocator *allocator)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) pattern = g_regex_new(allocator->source, TEXT_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, statements, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_ptr_array_add(names, parts[1] ? g_strdup(parts[1]) : name_in(parts[0]));
    }
    return names;
}

struct calls {
    unsigned count;    // in the allocation's line and function
    unsigned position; // of the allocation among them, from 1; 0 if it is none of them
};

static bool is_in_line(struct executable *executable, const struct call_line *line,
                       uint64_t address)
{
    g_autoptr(GArray) stack =
        stack_of_place(executable, &(struct place){.frame_count = 1, .frames = {address}});
    const struct call_line *own = stack->len ? &g_array_index(stack, struct call_line, 0) : NULL;
    return own && own->file == line->file && own->line == line->line;
}

static struct calls count_calls(struct executable *executable, const struct call_line *allocation,
                                const char *symbol)
{
    const struct module_record *module = module_of(executable, allocation->address);
    uint64_t start = module ? module->start : 0, own = allocation->address - start;
    g_autofree char *path = module_path(executable, module);
    g_autofree char *command =
        g_strdup_printf("objdump\n--disassemble\n--no-show-raw-insn\n--start-address=%#" PRIx64
                        "\n--stop-address=%#" PRIx64 "\n%s",
                        own - MIN(own, LONGEST_LINE_BYTES), own + LONGEST_LINE_BYTES, path);
    // The start of a function, or a call on x86-64 or AArch64.
    g_autoptr(GRegex) pattern =
        g_regex_new("^ *([[:xdigit:]]+)(?: <.*>:|:\\s+(?:\\w+ )?(?:call\\w*|bl)\\s.*?<(.*)>)$",
                    TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    struct calls calls = {0};
    for (g_regex_match(pattern, ask_binutils(executable, command), 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        uint64_t address = strtoull(parts[1], NULL, 16);
        if (!parts[2] && address > own)
            break;
        bool counts = parts[2] && g_regex_match_simple(symbol, parts[2], TEXT_BYTES, 0) &&
                      is_in_line(executable, allocation, start + address);
        calls.count = parts[2] ? calls.count + counts : 0;
        if (address <= own)
            calls.position = counts ? calls.count : 0;
    }
    return calls;
}

static char *name_at(struct executable *executable, const struct call_line *allocation)
{
    g_autofree char *statements = span_text(statements_of_line(allocation->file, allocation->line));
    g_strdelimit(statements, "\n", ' ');
    unsigned total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ALLOCATORS); i++) {
        g_autoptr(GPtrArray) names = names_in(statements, &ALLOCATORS[i]);
        total += names->len;
    }
    bool is_ambiguous =
        total > 1 || g_regex_match_simple("(?i:alloc)\\w*\\s*\\(.*;.*(?i:alloc)\\w*\\s*\\(",
                                          statements, TEXT_BYTES, 0);
    char *name = is_ambiguous ? NULL : name_in(statements);
    for (size_t i = 0; i < G_N_ELEMENTS(ALLOCATORS) && is_ambiguous && !name; i++) {
        g_autoptr(GPtrArray) names = names_in(statements, &ALLOCATORS[i]);
        if (names->len == 0 || !allocation->address)
            continue;
        struct calls calls = count_calls(executable, allocation, ALLOCATORS[i].symbol);
        if (calls.position && calls.count == names->len)
            name = g_strdup(names->pdata[calls.position - 1]);
    }
    return name;
}

static bool returns_at_once(const struct call_line *call)
{
    return g_regex_match_simple("\\breturn\\b[^;]*(alloc|\\bnew\\b)",
                                call->file->lines[call->line - 1], TEXT_BYTES, 0);
}

char *buffer_name(struct executable *executable, const GArray *stack)
{
    if (!stack || !stack->len)
        return g_strdup("buffer");
    const struct call_line *allocation = &g_array_index(stack, struct call_line, 0);
    char *name = name_at(executable, allocation + (stack->len > 1 && returns_at_once(allocation)));
    return name ? name : g_strdup_printf("buffer_of_line_%u", allocation->line);
}
