#include "operation/state_keeper.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <utility>

#include "formats/state/state_file.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/output_directory.hpp"
#include "operation/status_board.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

StateKeeper::StateKeeper(std::filesystem::path directory, SubnetDriver& subnet, Log log)
    : directory_(std::move(directory)), subnet_(subnet), log_(std::move(log)) {}

void StateKeeper::choose_file(std::optional<Guid> sm_port) {
    if (!name_.empty()) return;
    const std::string own = cache_file_name("state", sm_port);
    const auto is_taken = [&] {
        return claim_.open(directory_ / ".ibweave.lock", O_CREAT | O_RDONLY) &&
               flock(claim_.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    };
    if (!sm_port && is_taken())
        throw InputError("{} is in use by another ibweave", quote(directory_.string()));
    name_ =
        !sm_port || std::filesystem::exists(directory_ / own) || is_taken() ? own : state_file_name;
    if (name_ != state_file_name)
        log_(Notice::Information,
             "the cache directory is shared with another SM, so the state is kept in " + own);
}

void StateKeeper::load(std::optional<Guid> sm_port) {
    choose_file(sm_port);
    const std::string path = directory_ / name_;
    subnet_.resume({});
    try {
        std::ifstream input = open_for_reading(path);
        StoredState stored = read_state(input, path);
        rebalance_ = stored.rebalance;
        drains_ = drains_behind(stored.state);
        subnet_.resume({.state = std::move(stored.state)});
        log_(Notice::Information, "starting from the tables in " + quote(path));
    } catch (const InputError& error) {
        log_(std::filesystem::exists(path) ? Notice::StateUnreadable : Notice::Information,
             fmt::format("routing afresh: {}", error.what()));
    }
}

void StateKeeper::save() {
    if (!subnet_.routed() || name_.empty()) return;
    write_file(directory_, {name_, [&](std::ostream& out) {
                                write_state(out, subnet_.state(), rebalance_.value_or(0));
                            }});
}

bool StateKeeper::is_raised(std::uint64_t rebalance) {
    return rebalance > std::exchange(rebalance_, rebalance).value_or(rebalance);
}

}  // namespace ibweave
