#include "plugin/state_keeper.hpp"

#include <fmt/format.h>

#include <utility>

#include "formats/state/state_file.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/output_directory.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ibweave {

StateKeeper::StateKeeper(std::filesystem::path directory, SubnetDriver& subnet, Log log)
    : directory_(std::move(directory)), subnet_(subnet), log_(std::move(log)) {}

void StateKeeper::load() {
    const std::string path = directory_ / state_file_name;
    subnet_.resume({});
    try {
        std::ifstream input = open_for_reading(path);
        StoredState stored = read_state(input, path);
        rebalance_ = stored.rebalance;
        subnet_.resume({.state = std::move(stored.state)});
        log_(Notice::Information, "starting from the tables in " + quote(path));
    } catch (const InputError& error) {
        log_(std::filesystem::exists(path) ? Notice::StateUnreadable : Notice::Information,
             fmt::format("routing afresh: {}", error.what()));
    }
}

void StateKeeper::save() {
    if (!subnet_.routed()) return;
    write_file(directory_, {state_file_name, [&](std::ostream& out) {
                                write_state(out, subnet_.state(), rebalance_.value_or(0));
                            }});
}

bool StateKeeper::is_raised(std::uint64_t rebalance) {
    return rebalance > std::exchange(rebalance_, rebalance).value_or(rebalance);
}

}  // namespace ibweave
