// Splitting a command's work among the tasks of an array.

#pragma once

#include "tools/common/arguments.hpp"

namespace ibweave {

/// Shard I of N, counting from 0, has every N-th item from the I-th on. With no shard, that is all.
inline std::vector<std::size_t> items_of_shard(const std::string& shard, std::size_t item_count) {
    constexpr std::size_t most_shards = 1'000'000;
    if (shard.empty()) return items_of_shard("0/1", item_count);
    const std::size_t slash = shard.find('/');
    if (slash == std::string::npos) throw InputError("--shard takes I/N, such as 0/8");
    const std::size_t count =
        parse_count(shard.substr(slash + 1), "the number of shards", 1, most_shards);
    std::vector<std::size_t> items;
    for (std::size_t item = parse_count(shard.substr(0, slash), "the shard", 0, count - 1);
         item < item_count; item += count)
        items.push_back(item);
    return items;
}

inline CLI::Option* add_shard(CLI::App& command, std::string& shard, std::string& file) {
    auto* out = add_text(command, "--out", file, "FILE", "The shard's results, for merge");
    auto* part = add_text(command, "--shard", shard, "I/N", "Only part I, from 0, of N");
    out->needs(part);
    return part->needs(out);
}

}  // namespace ibweave
