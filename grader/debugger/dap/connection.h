// The protocol's messages: JSON, each after a header that gives its length.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

struct connection {
    int input, output;
    GString *unread;
    GQueue requests; // json_t, each an object with a "command"
    bool is_closed;
    json_int_t last_sequence;
};

// Takes standard input and output. Whatever else is printed goes to standard error from then on.
struct connection connection_open(void);
void connection_close(struct connection *connection);

// Adds what arrives within a time to `requests`, and answers what is no request. -1 waits for ever.
void connection_receive(struct connection *connection, int milliseconds);

// These take over the body, which may be NULL.
void connection_respond(struct connection *connection, const json_t *request, json_t *body);
void connection_send_event(struct connection *connection, const char *name, json_t *body);
void connection_refuse(struct connection *connection, const json_t *request, const char *message);
void connection_send_output(struct connection *connection, const char *category, const char *bytes,
                            size_t count);

// NULL if it is not there, or no string.
static inline const char *json_text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline json_int_t json_number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}
