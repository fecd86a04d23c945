#pragma once

#include <iosfwd>
#include <map>
#include <string>

namespace ibweave {

/// The settings that have a value, by their keys.
using OpenSmConf = std::map<std::string, std::string>;

/// Reads the file as OpenSM does, which refuses nothing.
OpenSmConf read_opensm_conf(std::istream& input, const std::string& file_name);

}  // namespace ibweave
