// TCP sockets for an address from the options.
#ifndef SERVER_HTTP_SOCKETS_H
#define SERVER_HTTP_SOCKETS_H

#include "server/config.h"

// Each logs a failure and returns -1.

// Non-blocking. The port is not shared, so a second daemon on it fails.
int socket_listen(const address *where);
// Blocking, with a few seconds' timeout. A wildcard address leads to this machine.
int socket_connect(const address *where);

// While this is on, a connection is accepted only with its first bytes, or after a few seconds.
void socket_defer_accepts(int listener, bool defers);

enum { ADDRESS_TEXT_SIZE = sizeof(address) + sizeof "[]" };

// `host:port`, with an IPv6 host in brackets.
const char *address_format(const address *where, char text[ADDRESS_TEXT_SIZE]);
address socket_address(int socket);
bool socket_is_loopback(int socket);

#endif
