// Preloaded into opensm, this makes fsync wait for as long as the file `disk-hangs` exists. It
// makes the file `fsync-waits` to show that it has done so. Opening a stream on FILE waits for as
// long as `FILE.hangs` exists.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <string>

[[gnu::visibility("default")]] int fsync(int fd) {
    while (access("disk-hangs", F_OK) == 0) {
        close(creat("fsync-waits", 0600));
        usleep(20'000);
    }
    return static_cast<int>(syscall(SYS_fsync, fd));
}

[[gnu::visibility("default")]] FILE* fopen64(const char* filename, const char* modes) {
    while (access((std::string(filename) + ".hangs").c_str(), F_OK) == 0) usleep(20'000);
    return reinterpret_cast<decltype(&fopen64)>(dlsym(RTLD_NEXT, "fopen64"))(filename, modes);
}
