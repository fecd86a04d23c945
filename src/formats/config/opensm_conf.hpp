#pragma once

#include <filesystem>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

namespace ibweave {

struct OpenSmSetting {
    std::size_t line = 0;
    std::string key;
    std::string value;  ///< Empty for "(null)".
};

/// The settings that have a value, by their keys.
using OpenSmConf = std::map<std::string, std::string>;

/// Reads the file as OpenSM does, which refuses nothing.
OpenSmConf read_opensm_conf(std::istream& input, const std::string& file_name);

/// Each line by itself. Of those with one key, only the last counts.
std::vector<OpenSmSetting> read_opensm_settings(std::istream& input, const std::string& file_name);
OpenSmConf in_force(const std::vector<OpenSmSetting>& settings);

/// Those of a setting such as routing_engine, between commas or blanks.
std::vector<std::string> names_in(std::string list);

/// Where OpenSM looks without -F: Fedora's path if only that is there under `root`, and else the
/// usual one.
std::string default_opensm_conf(const std::filesystem::path& root = "/");

}  // namespace ibweave
