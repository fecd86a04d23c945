// Preloaded into opensm, this makes fsync wait for as long as the file `disk-hangs` exists. It
// makes the file `fsync-waits` to show that it has done so. Opening a stream on FILE waits for as
// long as `FILE.hangs` exists. While `disk-is-full` exists, fsync fails. While `disk-is-read-only`
// does, openat opens nothing for writing.

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>

#include "interposed.hpp"

[[gnu::visibility("default")]] int fsync(int fd) {
    while (access("disk-hangs", F_OK) == 0) {
        close(creat("fsync-waits", 0600));
        usleep(20'000);
    }
    if (access("disk-is-full", F_OK) != 0) return static_cast<int>(syscall(SYS_fsync, fd));
    errno = ENOSPC;
    return -1;
}

[[gnu::visibility("default")]] int openat(int fd, const char* file, int oflag, ...) {
    if ((oflag & O_ACCMODE) == O_RDONLY || access("disk-is-read-only", F_OK) != 0)
        return static_cast<int>(syscall(SYS_openat, fd, file, oflag, 0666));
    errno = EROFS;
    return -1;
}

[[gnu::visibility("default")]] FILE* fopen64(const char* filename, const char* modes) {
    while (access((std::string(filename) + ".hangs").c_str(), F_OK) == 0) usleep(20'000);
    return real(fopen64, "fopen64")(filename, modes);
}
