#include "grader/debugger/dap/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "grader/support/text.h"

#define LENGTH_FIELD "Content-Length:"
#define HEADER_END "\r\n\r\n"

enum { MAX_MESSAGE_BYTES = 16 << 20, MAX_HEADER_BYTES = 4096 };

struct connection connection_open(void)
{
    struct connection connection = {STDIN_FILENO,
                                    fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                                    .unread = g_string_new(NULL)};
    dup2(STDERR_FILENO, STDOUT_FILENO);
    signal(SIGPIPE, SIG_IGN);
    return connection;
}

void connection_close(struct connection *connection)
{
    for (json_t *request; (request = g_queue_pop_head(&connection->requests));)
        json_decref(request);
    g_string_free(connection->unread, TRUE);
    close(connection->output);
}

static void send_message(struct connection *connection, json_t *message)
{
    json_object_set_new(message, "seq", json_integer(++connection->last_sequence));
    g_autofree char *text = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (text &&
        dprintf(connection->output, LENGTH_FIELD " %zu" HEADER_END "%s", strlen(text), text) < 0)
        connection->is_closed = true;
}

static json_t *response_to(const json_t *request, bool is_success, json_t *body)
{
    const char *command = json_text_of(request, "command");
    return json_pack("{ss sI sb ss so*}", "type", "response", "request_seq",
                     json_number_of(request, "seq"), "success", is_success, "command",
                     command ? command : "", "body", body);
}

void connection_respond(struct connection *connection, const json_t *request, json_t *body)
{
    send_message(connection, response_to(request, true, body));
}

void connection_refuse(struct connection *connection, const json_t *request, const char *message)
{
    g_autofree char *printable = g_strchomp(text_printable(message));
    // Braces in a format would stand for variables.
    json_t *response = response_to(request, false,
                                   json_pack("{s{si ss s{ss}}}", "error", "id", 1, "format",
                                             "{_reason}", "variables", "_reason", printable));
    json_object_set_new(response, "message", json_string(printable));
    send_message(connection, response);
}

void connection_send_event(struct connection *connection, const char *name, json_t *body)
{
    send_message(connection,
                 json_pack("{ss ss so*}", "type", "event", "event", name, "body", body));
}

void connection_send_output(struct connection *connection, const char *category, const char *bytes,
                            size_t count)
{
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)count);
    connection_send_event(connection, "output",
                          json_pack("{ss ss}", "category", category, "output", text));
}

static void take_body(struct connection *connection, const char *body, size_t bytes)
{
    json_error_t problem;
    json_t *message = json_loadb(body, bytes, 0, &problem);
    if (g_strcmp0(json_text_of(message, "type"), "request") == 0 &&
        json_text_of(message, "command")) {
        g_queue_push_tail(&connection->requests, message);
        return;
    }
    g_autofree char *reason = message ? g_strdup("a message must be a request, with a command.")
                                      : g_strconcat("a message is not JSON: ", problem.text, NULL);
    connection_refuse(connection, message, reason);
    json_decref(message);
}

// Returns how many bytes it is done with. After a mistake it looks for the next header.
static size_t take_message(struct connection *connection)
{
    const GString *unread = connection->unread;
    const char *end = memmem(unread->str, unread->len, HEADER_END, strlen(HEADER_END));
    if (!end)
        return unread->len > MAX_HEADER_BYTES ? unread->len - MAX_HEADER_BYTES / 2 : 0;
    size_t header_bytes = (size_t)(end - unread->str) + strlen(HEADER_END);
    g_autofree char *header = g_utf8_make_valid(unread->str, (gssize)header_bytes);
    g_autofree char *digits = text_capture("(?i)" LENGTH_FIELD " *(\\d{1,9})\\r\\n", header);
    size_t bytes = digits ? strtoul(digits, NULL, 10) : SIZE_MAX;
    if (bytes > MAX_MESSAGE_BYTES) {
        connection_refuse(connection, NULL,
                          "a message needs a " LENGTH_FIELD " of at most 16 MiB.");
        return header_bytes;
    }
    if (unread->len < header_bytes + bytes)
        return 0;
    take_body(connection, unread->str + header_bytes, bytes);
    return header_bytes + bytes;
}

void connection_receive(struct connection *connection, int milliseconds)
{
    if (connection->is_closed ||
        poll(&(struct pollfd){connection->input, .events = POLLIN}, 1, milliseconds) <= 0)
        return;
    char bytes[1 << 16];
    ssize_t count = read(connection->input, bytes, sizeof bytes);
    connection->is_closed = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    g_string_append_len(connection->unread, bytes, MAX(count, 0));
    for (size_t taken; (taken = take_message(connection));)
        g_string_erase(connection->unread, 0, (gssize)taken);
}
