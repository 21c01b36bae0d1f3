#include "grader/protocol/debug.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

struct header {
    uint32_t type, bytes;
};

static bool move_all(int socket, void *data, size_t bytes, bool sends)
{
    for (char *next = data; bytes > 0;) {
        ssize_t moved =
            sends ? send(socket, next, bytes, MSG_NOSIGNAL) : recv(socket, next, bytes, 0);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return false;
        next += moved;
        bytes -= (size_t)moved;
    }
    return true;
}

bool message_send(int socket, enum message_type type, const void *body, size_t bytes)
{
    struct header header = {type, (uint32_t)bytes};
    return move_all(socket, &header, sizeof header, true) &&
           move_all(socket, (void *)body, bytes, true);
}

bool message_receive(int socket, enum message_type *type, void **body, size_t *bytes)
{
    struct header header;
    *body = NULL;
    if (!move_all(socket, &header, sizeof header, false))
        return false;
    *type = header.type;
    *bytes = header.bytes;
    *body = calloc(*bytes + 1, 1);
    return *body && move_all(socket, *body, *bytes, false);
}
