#include "service/read_watch.hpp"

#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstring>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

ReadWatch::ReadWatch(const std::filesystem::path& file) : events_(inotify_init1(IN_CLOEXEC)) {
    if (events_ >= 0 &&
        inotify_add_watch(events_, file.c_str(), IN_CLOSE_NOWRITE | IN_ONESHOT) >= 0)
        return;
    const int cause = errno;
    close(events_);
    throw RoutingError("inotify cannot watch {}: {}", quote(file.string()), std::strerror(cause));
}

ReadWatch::~ReadWatch() {
    close(events_);
}

bool ReadWatch::has_been_read() const {
    int bytes = 0;
    return ioctl(events_, FIONREAD, &bytes) == 0 && bytes > 0;
}

}  // namespace ibweave
