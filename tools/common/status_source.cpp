#include "tools/common/status_source.hpp"

#include <algorithm>
#include <thread>

#include "service/service.hpp"

namespace ibweave {

std::filesystem::path StatusSource::find_directory() const {
    if (!directory.empty()) return directory;
    if (const char* named = std::getenv("OSM_CACHE_DIR"); named != nullptr && *named != 0)
        return named;
    const auto written = [&](const std::filesystem::path& some) {
        return stamp_of(some / cache_file_name("status", sm_port)).changed;
    };
    const std::filesystem::path plugin = "/var/cache/opensm";
    const std::filesystem::path service = ServiceOptions().cache_directory;
    return written(service) > written(plugin) ? service : plugin;
}

std::vector<std::filesystem::path> StatusSource::find_all_directories() const {
    const std::filesystem::path first = find_directory();
    const bool is_named = !directory.empty() || std::getenv("OSM_CACHE_DIR") != nullptr;
    std::vector<std::filesystem::path> found{first};
    std::error_code absent;
    for (const std::filesystem::path& inner : std::filesystem::directory_iterator(
             is_named ? first : ServiceOptions().cache_directory, absent)) {
        if (exists(inner / cache_file_name("status"), absent)) found.push_back(inner);
    }
    std::sort(found.begin() + 1, found.end());
    return found;
}

Status StatusSource::await(std::uint64_t Status::*in_force, std::uint64_t written,
                           std::chrono::seconds patience) const {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    Status status = read();
    while (status.*in_force < written && status.is_running() &&
           std::chrono::steady_clock::now() <= deadline) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        status = read();
    }
    return status;
}

}  // namespace ibweave
