/* Preloaded into a process: reports and refuses each attempt, by any library, to use the network. */

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>

static int refuse(const char *call) {
    dprintf(2, "network call: %s\n", call);
    errno = EACCES;
    return -1;
}

int socket(int domain, int type, int protocol) { return refuse("socket"); }

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    refuse("getaddrinfo");
    return EAI_FAIL;
}

struct hostent *gethostbyname(const char *name) {
    refuse("gethostbyname");
    return NULL;
}
