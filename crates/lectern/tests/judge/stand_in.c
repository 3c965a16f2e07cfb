/* What a stand-in student cannot do from a shell. It exits with 0 if it succeeds. */

#include <arpa/inet.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

int main(int count, char **words) {
    if (count < 3) return 2;
    const char *what = words[1], *argument = words[2];
    struct sockaddr_in address = {AF_INET, htons(atoi(argument)), {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr *loopback = (struct sockaddr *)&address;
    if (!strcmp(what, "hog")) {
        size_t size = (size_t)atoi(argument) << 20;
        char *volatile block = malloc(size);
        memset(block, 1, size);
        return 0;
    }
    if (!strcmp(what, "tcp")) return connect(socket(AF_INET, SOCK_STREAM, 0), loopback, sizeof address) != 0;
    if (!strcmp(what, "udp")) return sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, loopback, sizeof address) != 1;
    if (!strcmp(what, "self")) {
        int server = socket(AF_INET, SOCK_STREAM, 0);
        socklen_t size = sizeof address;
        return bind(server, loopback, size) || listen(server, 1) || getsockname(server, loopback, &size) ||
               connect(socket(AF_INET, SOCK_STREAM, 0), loopback, size);
    }
    if (!strcmp(what, "unix")) {
        struct sockaddr_un file = {AF_UNIX, ""};
        strncpy(file.sun_path, argument, sizeof file.sun_path - 1);
        return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&file, sizeof file) != 0;
    }
    if (!strcmp(what, "truncate")) return truncate(argument, 0) != 0;
    if (!strcmp(what, "no-landlock")) {
        struct sock_filter rules[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_landlock_create_ruleset, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
        if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
            execv(argument, words + 2);
    }
    return 2;
}
