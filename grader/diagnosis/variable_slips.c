// Slips with variables: one that is not shared or never set, a warp's that is taken for the
// block's, and an update that is not atomic.
#include <string.h>

#include "grader/diagnosis/slips.h"
#include "grader/support/text.h"

#define WARP_CALLS                                                                            \
    "__shfl_down_sync __shfl_xor_sync __ballot_sync __any_sync __all_sync __reduce_add_sync " \
    "__reduce_min_sync __reduce_max_sync"
#define BLOCK_WORDS \
    "__shared__ __syncthreads __syncthreads_or __syncthreads_and __syncthreads_count sync"

static struct span scope_of(const struct tokens *tokens, const struct variable *variable)
{
    return (struct span){&tokens->at[variable->begin], &tokens->at[variable->end]};
}

// Whether it is worked out from threadIdx, and neither loaded nor wrapped round.
static bool counts_threads(const struct tokens *tokens, struct span expression, unsigned depth)
{
    if (depth > MAX_DEPTH || span_find(expression, "[ % &"))
        return false;
    for (const struct token *token = expression.first; token < expression.end; token++)
        if (token_is(token, "threadIdx") ||
            counts_threads(tokens, tokens_initialiser(tokens, token), depth + 1))
            return true;
    return false;
}

// The first token of the statement that `if (threadIdx.x == 0)` at `token` guards, or NULL. Other
// conditions may go with it.
static const struct token *run_by_thread_zero(const struct tokens *tokens,
                                              const struct token *token)
{
    if (!token_is(token, "if") || !token_is(token + 1, "("))
        return NULL;
    struct span condition = tokens_inside(tokens, token + 1);
    for (const struct token *sign = condition.first;
         sign < condition.end && !span_find(condition, "||"); sign++) {
        if (!token_is(sign, "==") || !token_is(sign + 1, "0"))
            continue;
        struct span value = tokens_initialiser(tokens, sign - 1);
        bool is_alias = value.end - value.first == 3;
        const struct token *start = is_alias ? sign - 1 : MAX(sign - 3, condition.first),
                           *index = is_alias ? value.first : start;
        if (token_is(start - 1, "( &&") && token_is(index, "threadIdx") && token_is(index + 2, "x"))
            return condition.end + 1 + token_is(condition.end + 1, "{");
    }
    return NULL;
}

static const struct token *end_of_statement(const struct tokens *tokens, const struct token *first)
{
    return token_is(first - 1, "{") ? tokens_inside(tokens, first - 1).end
                                    : tokens_expression(tokens, first).end;
}

static const struct token *after_subscripts(const struct tokens *tokens, const struct token *name)
{
    const struct token *next = name + 1;
    while (token_is(next, "[") && tokens_inside(tokens, next).end > next)
        next = tokens_inside(tokens, next).end + 1;
    return next;
}

static bool is_target_of_atomic(const struct token *use, bool is_array)
{
    const struct token *bracket = use - 1 - token_is(use - 1, "&");
    bool is_address = token_is(use - 1, "&") || is_array;
    return is_address && token_is(bracket, "(") && g_str_has_prefix(bracket[-1].text, "atomic");
}

// After a barrier, and not by thread 0 alone.
static bool is_used_by_others(const struct tokens *tokens, struct span rest,
                              const struct token *name)
{
    for (const struct token *use = span_find(rest, "__syncthreads __syncwarp sync");
         use && use < rest.end; use++) {
        const struct token *guarded = run_by_thread_zero(tokens, use);
        if (guarded && !token_is(name + 1, "["))
            use = MAX(use, end_of_statement(tokens, guarded));
        else if (tokens_are_alike(use, name))
            return true;
    }
    return false;
}

static bool is_used_as_shared(const struct tokens *tokens, const struct variable *variable)
{
    const struct token *name = variable->name;
    bool is_array = token_is(name + 1, "["), is_unset = token_is(name + 1, "; ,");
    struct span scope = scope_of(tokens, variable);
    for (const struct token *use = scope.first; use < scope.end; use++) {
        const struct token *guarded = is_unset ? run_by_thread_zero(tokens, use) : NULL;
        if (guarded && tokens_are_alike(guarded, name) && token_is(guarded + 1, "="))
            return is_used_by_others(tokens, (struct span){guarded, scope.end}, name);
        if (!tokens_are_alike(use, name) || token_is(use - 1, ". ->"))
            continue;
        is_unset = false;
        if (is_target_of_atomic(use, is_array) &&
            (is_array || !g_str_has_suffix(variable->type, "*")))
            return true;
        if (is_array && token_is(use + 1, "[") && token_is(after_subscripts(tokens, use), "=") &&
            counts_threads(tokens, tokens_inside(tokens, use + 1), 0) &&
            is_used_by_others(tokens, (struct span){use, scope.end}, name))
            return true;
    }
    return false;
}

// The variable that is declared at `token`, if each thread gets a fresh one; otherwise NULL.
static const struct variable *local_declared_at(const struct tokens *tokens,
                                                const struct token *token)
{
    const struct variable *variable = token->is_declarator ? tokens_variable(tokens, token) : NULL;
    if (!variable || variable->name != token || token_is(token - 1, "& *"))
        return NULL;
    const struct token *first = token;
    while (!token_is(first - 1, "; { }"))
        first--;
    // A word in capitals before the type may be a macro for __shared__.
    bool may_be_macro = first + 1 < token && token_is_name(first + 1) &&
                        !token_is(first + 2, "[ , ; =") &&
                        !strpbrk(first->text, "abcdefghijklmnopqrstuvwxyz");
    return may_be_macro || span_find((struct span){first, token}, "__shared__ static extern")
               ? NULL
               : variable;
}

// A sum or a counter that is only ever updated.
bool slip_in_start_value(const struct tokens *tokens, const struct token *token, struct slip *slip)
{
    const struct variable *variable =
        token_is(token + 1, "; ,") ? local_declared_at(tokens, token) : NULL;
    if (!variable || !g_regex_match_simple("^(unsigned|int|long|float|double|bool|size_t)+$",
                                           variable->type, TEXT_BYTES, 0))
        return false;
    struct span scope = scope_of(tokens, variable);
    const struct token *first = span_find(scope, token->text);
    if (!first || !token_is(first + 1, "+= -= *= |= &= ++ < <="))
        return false;
    for (const struct token *use = first; use < scope.end; use++)
        if (tokens_are_alike(use, token) && token_is(use + 1, "="))
            return false;
    *slip = (struct slip){
        LEAVES_UNSET, token,
        .note = g_strdup_printf("`%s` is declared without a value", token->text),
        g_strdup_printf(
            "a local variable starts as garbage, not as 0: give `%s` a value where you declare it.",
            token->text)};
    return true;
}

bool slip_in_declaration(const struct tokens *tokens, const struct token *token, struct slip *slip)
{
    const struct variable *variable = local_declared_at(tokens, token);
    if (!variable || !is_used_as_shared(tokens, variable))
        return false;
    *slip = (struct slip){
        UNSHARES, token,
        .note = g_strdup_printf(
            "`%s` is declared without __shared__, so every thread has one of its own", token->text),
        g_strdup_printf("no thread can see what another stores in its `%s`. Declare it __shared__ "
                        "to have one for the whole block.",
                        token->text)};
    return true;
}

static bool reaches(const struct tokens *tokens, struct span code, const char *words,
                    unsigned depth)
{
    for (const struct token *token = code.first; token < code.end; token++) {
        const struct token *callee = depth < MAX_DEPTH ? tokens_callee(tokens, token) : NULL;
        if (token_is(token, words) ||
            (callee && reaches(tokens, tokens_body(tokens, callee), words, depth + 1)))
            return true;
    }
    return false;
}

// The kernel's warps never meet, and after a step within each, only thread 0 hands anything on.
bool slip_in_warp_leader(const struct tokens *tokens, const struct token *token, struct slip *slip)
{
    const struct token *guarded = run_by_thread_zero(tokens, token);
    if (!guarded)
        return false;
    struct span body = tokens_body(tokens, token->function), before = {body.first, token};
    if (end_of_statement(tokens, guarded) + 1 != body.end ||
        !reaches(tokens, before, WARP_CALLS, 0) || reaches(tokens, body, BLOCK_WORDS, 0))
        return false;
    for (const struct token *one = before.first; one < before.end; one++)
        if (g_str_has_prefix(one->text, "atomic") ||
            (token_is(one, "]") && token_is(one + 1, "= +=")))
            return false;
    *slip = (struct slip){
        LOSES_WARPS, token,
        .note =
            g_strdup("only thread 0 of the block gets in here, with the result of its own warp"),
        g_strdup("a shuffle or a vote reaches only the 32 threads of a warp, and this block has "
                 "several. Let the first thread of each take part, threadIdx.x % 32 == 0, or "
                 "combine the warps in shared memory.")};
    return true;
}

static bool is_same_element(const struct tokens *tokens, const struct token *first,
                            const struct token *second)
{
    ptrdiff_t length = after_subscripts(tokens, first) - first;
    if (after_subscripts(tokens, second) - second != length)
        return false;
    while (length-- > 0)
        if (!tokens_are_alike(first + length, second + length))
            return false;
    return true;
}

// A store, soon after a read of the same element, in code that uses no other element of that array.
bool slip_in_update(const struct tokens *tokens, const struct token *token, struct slip *slip)
{
    bool is_element = token_is(token + 1, "[") || token_is(token - 1, "*");
    if (!token_is_name(token) || token->is_declarator || !is_element ||
        !token_is(after_subscripts(tokens, token), "="))
        return false;
    const struct token *read = NULL;
    struct span body = tokens_body(tokens, token->function);
    for (const struct token *use = body.first; use < body.end; use++) {
        if (use->line + UPDATE_LINES < token->line || use->line > token->line + UPDATE_LINES ||
            !tokens_are_alike(use, token))
            continue;
        if (!is_same_element(tokens, use, token))
            return false;
        if (use->line < token->line && !token_is(after_subscripts(tokens, use), "="))
            read = use;
    }
    if (!read || span_find((struct span){read, token}, BLOCK_WORDS))
        return false;
    *slip = (struct slip){
        RACES_TO_UPDATE, token, .note = NULL,
        g_strdup_printf(
            "both threads read this element of `%s` and may then store it, so one can undo the "
            "other, barrier or not. If they are meant to share it, do both in one step with an "
            "atomic, such as atomicAdd or atomicMax. If not, check its index.",
            token->text)};
    return true;
}
