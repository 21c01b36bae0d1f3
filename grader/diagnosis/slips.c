// Decides whether a slip can be behind a finding.
#include "grader/diagnosis/slips.h"

#include <string.h>

#include "grader/support/text.h"

// The search takes time with the square of a file's length, and these are beginners' slips.
enum { MAX_SEARCHED_BYTES = 40000 };

struct search {
    const struct source_file *file;
    struct tokens tokens;
    const struct finding *finding;
    const GArray *kernels;
    bool *feeds_index; // for each token: whether it goes into an index on the finding's lines
};

static bool is_at_finding(const struct search *search, const struct token *token)
{
    for (unsigned i = 0; i < search->finding->locations->len; i++) {
        const struct location *location = finding_location(search->finding, i);
        if (location->file == search->file && location->line == token->line)
            return true;
    }
    return false;
}

// A backward slice: the span, what its variables are set to, and the functions that it calls. What
// is loaded from memory starts afresh.
static void follow(const struct search *search, struct span span)
{
    const struct tokens *tokens = &search->tokens;
    for (const struct token *token = span.first; token < span.end; token++) {
        if (search->feeds_index[token - tokens->at])
            continue;
        search->feeds_index[token - tokens->at] = true;
        if (token_is(token, "["))
            token = MAX(token, tokens_inside(tokens, token).end);
        const struct token *callee = tokens_callee(tokens, token);
        if (callee)
            follow(search, tokens_body(tokens, callee));
        const struct variable *variable = tokens_variable(tokens, token);
        for (const struct token *use = variable ? variable->name : NULL;
             use && use < &tokens->at[variable->end]; use++)
            if (tokens_are_alike(use, token) && token_is(use + 1, "= +="))
                follow(search, tokens_expression(tokens, use + 2));
    }
}

// A variable's buffer goes by its symbol, which holds its name. Any other has no name in a kernel.
static void follow_subscripts(const struct search *search)
{
    const char *buffer = search->finding->buffer;
    bool is_variable = buffer && !strchr(buffer, ' ');
    const struct tokens *tokens = &search->tokens;
    for (const struct token *token = tokens->at; token < tokens->at + tokens->count - 1; token++) {
        if (!token_is_name(token) || !is_at_finding(search, token) ||
            (is_variable && !strstr(buffer, token->text)))
            continue;
        for (const struct token *bracket = token + 1; token_is(bracket, "[") && bracket->function;
             bracket = MAX(bracket, tokens_inside(tokens, bracket).end) + 1)
            follow(search, tokens_inside(tokens, bracket));
    }
}

static const struct kernel_record *launches_of(const struct search *search,
                                               const struct token *function)
{
    g_autofree char *pattern = g_strdup_printf("\\b%s[(<]", function->text);
    for (unsigned i = 0; i < search->kernels->len; i++) {
        const struct kernel_record *kernel =
            &g_array_index(search->kernels, struct kernel_record, i);
        if (g_regex_match_simple(pattern, kernel->name, TEXT_BYTES, 0))
            return kernel;
    }
    return NULL;
}

// A run that ends early tells of no kernels, so any that is called will do then.
static bool may_have_run(const struct search *search, const struct token *function)
{
    const struct token *first = function;
    while (*first[-1].text && !token_is(first - 1, "; }"))
        first--;
    // Any other may be an entry point, which no file of the user's calls.
    if (launches_of(search, function) ||
        !span_find((struct span){first, function}, "__global__ __device__ static"))
        return true;
    for (const struct token *use = search->tokens.at;
         use < search->tokens.at + search->tokens.count - 1; use++)
        if (use->function && tokens_are_alike(use, function) &&
            (search->kernels->len == 0 || !token_is(use + 1, "<<<")))
            return true;
    return false;
}

static bool is_in_function(const struct search *search, const struct token *function)
{
    for (const struct token *token = function; token <= tokens_body(&search->tokens, function).end;
         token++)
        if (is_at_finding(search, token))
            return true;
    return false;
}

static bool is_named_at_finding(const struct search *search, const struct token *name)
{
    struct span body = tokens_body(&search->tokens, name->function);
    for (const struct token *use = body.first; use < body.end; use++)
        if (tokens_are_alike(use, name) && is_at_finding(search, use))
            return true;
    return false;
}

static bool index_is_loaded(const struct search *search)
{
    for (unsigned i = 0; i < search->tokens.count; i++)
        if (search->feeds_index[i] && token_is(&search->tokens.at[i], "["))
            return true;
    return false;
}

// These show only that some result is wrong or missing, so any slip that ran will do.
static bool is_about_result(const struct search *search)
{
    const struct finding *finding = search->finding;
    if (finding->kind == FINDING_UNINITIALIZED_READ)
        return finding->buffer && strchr(finding->buffer, ' ') && !finding->is_about_local;
    return finding->kind == FINDING_MISMATCH ||
           (finding->indices_collide && index_is_loaded(search));
}

static bool is_within_update(const struct finding *race, unsigned store_line)
{
    for (unsigned i = 1; i < race->locations->len; i++) {
        unsigned line = finding_location(race, i)->line;
        if (finding_location(race, 0)->line == store_line && line < store_line &&
            line + UPDATE_LINES >= store_line)
            return true;
    }
    return false;
}

static bool explains(const struct search *search, const struct slip *slip)
{
    const struct finding *finding = search->finding;
    enum finding_kind kind = finding->kind;
    const struct token *function = slip->token->function;
    if (slip->effect == RACES_TO_UPDATE)
        return kind == FINDING_RACE && finding->is_error && finding->is_within_launch &&
               is_within_update(finding, slip->token->line);
    if (slip->effect == SHORTENS_BUFFER)
        return kind == FINDING_OUT_OF_BOUNDS && is_at_finding(search, slip->token) &&
               finding->buffer &&
               g_str_has_prefix(finding->buffer,
                                tokens_expression(&search->tokens, slip->token + 2).end[-1].text);
    const struct kernel_record *kernel = launches_of(search, function);
    if (slip->effect == LOSES_WARPS)
        return kind == FINDING_MISMATCH && kernel && kernel->widest_block > 32;
    if (slip->suits_square_launch && kernel && kernel->widest_grid == kernel->widest_block)
        return false;
    if (is_about_result(search))
        return may_have_run(search, function);
    // nvcc makes a trap of an atomic on a local variable.
    if (slip->effect == UNSHARES && kind == FINDING_CRASH)
        return strstr(finding->message, "trap") && is_in_function(search, function);
    if (slip->effect == UNSHARES || slip->effect == LEAVES_UNSET)
        return kind == FINDING_UNINITIALIZED_READ &&
               (!finding->buffer || finding->is_about_local) &&
               is_named_at_finding(search, slip->token);
    return (kind != FINDING_RACE || finding->is_within_launch) &&
           search->feeds_index[slip->token - search->tokens.at];
}

static void adopt(struct finding *finding, const struct source_file *file, const struct slip *slip)
{
    // What the simulator says of volatile still holds.
    g_autofree char *start =
        text_capture("^(volatile [^:.]*: )", finding->hint ? finding->hint : "");
    g_autofree char *hint = g_strconcat(start ? start : "", slip->hint, NULL);
    g_free(finding->hint);
    finding->hint = text_printable(hint);
    finding->has_slip = true;
    if (!slip->note)
        return;
    // Garbage from a local array is often an unused part. That from an unshared one is meant to
    // count.
    finding->is_error |= slip->effect == UNSHARES && (!finding->buffer || finding->is_about_local);
    // A wrong output has no line that is more its own, nor has a trap that nvcc made.
    if (finding->kind == FINDING_MISMATCH ||
        (finding->kind == FINDING_CRASH && slip->effect == UNSHARES))
        g_array_set_size(finding->locations, 0);
    finding_locate(finding, file, slip->token->line, slip->note);
}

// The simulator has seen this one. Its line is the kernel's first that has any index on that axis.
static bool explain_ignored_index(const struct search *search, struct finding *finding)
{
    for (const struct token *token = search->tokens.at;
         token < search->tokens.at + search->tokens.count; token++) {
        const struct kernel_record *kernel =
            token->function && token_is(token, "threadIdx blockIdx blockDim")
                ? launches_of(search, token->function)
                : NULL;
        if (!kernel || !*kernel->ignored_index)
            continue;
        const struct token *on_axis =
            span_find((struct span){token, tokens_body(&search->tokens, token->function).end},
                      kernel->ignored_index + strlen(kernel->ignored_index) - 1);
        g_autofree char *note = g_strdup_printf("there is no %s here, or anywhere in this kernel",
                                                kernel->ignored_index);
        g_autofree char *hint =
            g_strdup_printf(IGNORED_INDEX_HINT, token->function->text, kernel->ignored_index);
        struct span body = tokens_body(&search->tokens, token->function);
        g_autofree char *code = g_strndup(search->file->code + body.first->offset,
                                          body.end->offset - body.first->offset);
        if (strstr(code, kernel->ignored_index))
            continue; // the optimiser has found that it makes no difference
        adopt(finding, search->file,
              &(struct slip){SPOILS_INDEX, on_axis && token_is(on_axis - 1, ".") ? on_axis : token,
                             note, .hint = hint});
        return true;
    }
    return false;
}

// Returns whether it found one.
static bool search_file(const struct search *search, struct finding *finding)
{
    static bool (*const finders[])(const struct tokens *, const struct token *, struct slip *) = {
        slip_in_size,        slip_in_thread_index, slip_in_row_length, slip_in_declaration,
        slip_in_start_value, slip_in_warp_leader,  slip_in_update};
    const struct tokens *tokens = &search->tokens;
    follow_subscripts(search);
    for (size_t f = 0; f < G_N_ELEMENTS(finders); f++) {
        for (const struct token *token = tokens->at; token < tokens->at + tokens->count; token++) {
            struct slip slip;
            if (!token->function || !finders[f](tokens, token, &slip))
                continue;
            bool is_behind_it = explains(search, &slip);
            if (is_behind_it)
                adopt(finding, search->file, &slip);
            g_free(slip.note);
            g_free(slip.hint);
            if (is_behind_it)
                return true;
        }
    }
    bool names_mistake = finding->pattern && !finding->is_symptom;
    return is_about_result(search) && !names_mistake && explain_ignored_index(search, finding);
}

void slips_explain(struct finding *finding, const struct source *source, const GArray *kernels)
{
    enum finding_kind kind = finding->kind;
    if (kind != FINDING_RACE && kind != FINDING_OUT_OF_BOUNDS &&
        kind != FINDING_UNINITIALIZED_READ && kind != FINDING_CRASH && kind != FINDING_MISMATCH)
        return;
    bool is_found = false;
    for (unsigned i = 0; i < source->files->len && !is_found; i++) {
        const struct source_file *file = source->files->pdata[i];
        if (file->is_helper || strlen(file->code) > MAX_SEARCHED_BYTES)
            continue;
        struct search search = {file, tokens_read(file), finding, .kernels = kernels};
        search.feeds_index = g_new0(bool, search.tokens.count);
        is_found = search_file(&search, finding);
        g_free(search.feeds_index);
        tokens_clear(&search.tokens);
    }
}
