#include "tools/common/sm_statuses.hpp"

#include <set>

#include "control/cache_files.hpp"
#include "formats/state/state_file.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/scanner.hpp"

namespace ibweave {

std::vector<Status> statuses_in(const std::filesystem::path& directory) {
    std::set<std::optional<Guid>> ports;
    std::error_code absent;
    for (const std::filesystem::path& file :
         std::filesystem::directory_iterator(directory, absent)) {
        if (file.extension() != ".status" || !file.filename().string().starts_with("ibweave"))
            continue;
        const auto port = as_integer(read_file(file, read_status).sm_port);
        ports.insert(port ? std::optional(Guid{*port}) : std::nullopt);
    }
    std::vector<Status> statuses;
    statuses.reserve(ports.size());
    for (const std::optional<Guid> port : ports)
        statuses.push_back(look_up_status(directory, port));
    return statuses;
}

Status status_for(const Fabric& fabric, const std::filesystem::path& directory) {
    const std::vector<Status> statuses = statuses_in(directory);
    if (statuses.size() < 2) return look_up_status(directory);
    std::vector<std::pair<SwitchIndex, bool>> merits;
    for (const Status& status : statuses) {
        const std::filesystem::path file = state_file_of(directory, status);
        merits.emplace_back(
            exists(file) ? switches_on_both(read_file(file, read_state).state.in_switches(), fabric)
                         : 0,
            status.state == Status::State::InCharge);
    }
    return statuses[std::ranges::max_element(merits) - merits.begin()];
}

}  // namespace ibweave
