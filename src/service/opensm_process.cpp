#include "service/opensm_process.hpp"

#include <algorithm>
#include <fstream>
#include <optional>

#include "formats/config/opensm_conf.hpp"
#include "formats/text/scanner.hpp"

namespace ibweave {

namespace {

/// What /proc tells of a process. One that ends meanwhile has no name and no arguments.
class ProcessEntry {
public:
    explicit ProcessEntry(std::filesystem::path directory) : directory_(std::move(directory)) {}

    bool is_opensm() const { return parts_of("comm", '\n') == std::vector<std::string>{"opensm"}; }
    std::vector<std::string> arguments() const { return parts_of("cmdline", '\0'); }

    /// The file that this process means, which may run in a container.
    std::filesystem::path resolve(const std::filesystem::path& path) const {
        return directory_ / (path.is_absolute() ? "root" : "cwd") / path.relative_path();
    }

private:
    std::vector<std::string> parts_of(const char* name, char end) const {
        std::vector<std::string> parts;
        std::ifstream file(directory_ / name);
        for (std::string part; std::getline(file, part, end);) parts.push_back(part);
        return parts;
    }

    std::filesystem::path directory_;
};

/// The last value of an option, in any of getopt's spellings: -g 1, -g1, --guid 1 or -guid=1.
std::optional<std::string> find_option(const std::vector<std::string>& arguments,
                                       std::string_view letter, std::string_view name) {
    std::optional<std::string> value;
    for (std::size_t index = 1; index < arguments.size(); ++index) {
        Scanner word(arguments[index]);
        if (!word.take("-")) continue;
        const bool is_long = word.take("-") || word.rest().starts_with(name);
        if (!word.take(is_long ? name : letter)) continue;
        if (word.at_end())
            value = index + 1 < arguments.size() ? arguments[index + 1] : "";
        else if (!is_long || word.take("="))
            value = word.rest();
    }
    return value;
}

/// Its configuration, as the command line overrides it.
OpenSmConf settings_of(const ProcessEntry& process) {
    const std::vector<std::string> arguments = process.arguments();
    const std::filesystem::path file = process.resolve(
        find_option(arguments, "F", "config").value_or(default_opensm_conf(process.resolve("/"))));
    OpenSmConf conf;
    if (std::error_code error; is_regular_file(file, error)) {
        std::ifstream input(file);
        conf = read_opensm_conf(input, file);
    }
    for (const auto& [letter, key] :
         {std::pair("U", "lfts_file"), std::pair("g", "guid"), std::pair("R", "routing_engine")}) {
        if (const auto value = find_option(arguments, letter, key)) conf[key] = *value;
    }
    if (find_option(arguments, "A", "ucast_cache")) conf["use_ucast_cache"] = "TRUE";
    return conf;
}

}  // namespace

std::vector<OpenSmProcess> find_opensm(const std::filesystem::path& lfts_file, Guid sm_port) {
    std::vector<OpenSmProcess> found;
    for (const std::filesystem::path& directory : std::filesystem::directory_iterator("/proc")) {
        const auto id = as_integer(directory.filename().string());
        const ProcessEntry process(directory);
        if (!id || !process.is_opensm()) continue;
        OpenSmConf settings = settings_of(process);
        const Guid port{as_hexadecimal(settings["guid"]).value_or(0)};
        std::error_code error;
        if ((port == Guid{} || port == sm_port) &&
            equivalent(process.resolve(settings["lfts_file"]), lfts_file, error))
            found.push_back({static_cast<pid_t>(*id), settings["use_ucast_cache"] == "TRUE",
                             std::ranges::count(names_in(settings["routing_engine"]), "file") > 0});
    }
    return found;
}

}  // namespace ibweave
