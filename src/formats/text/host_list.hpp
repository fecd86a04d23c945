#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibweave {

/// The names in a list as Slurm and pdsh spell it, such as "node[001-128,200],rack[1-2]n[1-4]".
/// Throws InputError.
std::vector<std::string> expand_host_list(std::string_view list);

}  // namespace ibweave
