#pragma once

#include <filesystem>

namespace ibweave {

/// Notices that another process reads a file. It does not follow the name to a newer file.
class ReadWatch {
public:
    /// Throws RoutingError.
    explicit ReadWatch(const std::filesystem::path& file);
    ReadWatch(const ReadWatch&) = delete;
    ReadWatch& operator=(const ReadWatch&) = delete;
    ~ReadWatch();

    bool has_been_read() const;

private:
    int events_;
};

}  // namespace ibweave
