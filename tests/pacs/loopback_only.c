/* Preloaded into Orthanc, which has no setting for this: whatever it binds is on the loopback address. */

#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, const struct sockaddr *address, socklen_t length)
{
    if (address->sa_family != AF_INET)
        return syscall(SYS_bind, socket, address, length);
    struct sockaddr_in loopback = *(const struct sockaddr_in *)address;
    loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return syscall(SYS_bind, socket, &loopback, sizeof loopback);
}
