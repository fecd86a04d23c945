#include "formats/config/opensm_conf.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "formats/text/scanner.hpp"

namespace ibweave {

OpenSmConf read_opensm_conf(std::istream& input, const std::string& file_name) {
    return in_force(read_opensm_settings(input, file_name));
}

std::vector<OpenSmSetting> read_opensm_settings(std::istream& input,
                                                const std::string& /*file_name*/) {
    std::vector<OpenSmSetting> settings;
    for (std::string line; std::getline(input, line);) {
        Scanner words(trimmed(std::string_view(line).substr(0, line.find('#'))));
        const std::string key(words.word());
        std::string_view value = trimmed(words.rest());
        if (value.size() > 1 && value.front() == value.back() &&
            (value.front() == '"' || value.front() == '\''))
            value = value.substr(1, value.size() - 2);
        settings.push_back({settings.size() + 1, key, std::string(value == "(null)" ? "" : value)});
    }
    return settings;
}

OpenSmConf in_force(const std::vector<OpenSmSetting>& settings) {
    OpenSmConf conf;
    for (const OpenSmSetting& setting : settings) conf[setting.key] = setting.value;
    std::erase_if(conf, [](const auto& setting) { return setting.second.empty(); });
    return conf;
}

std::vector<std::string> names_in(std::string list) {
    std::ranges::replace(list, ',', ' ');
    std::istringstream words(list);
    return {std::istream_iterator<std::string>(words), {}};
}

std::string default_opensm_conf(const std::filesystem::path& root) {
    const std::filesystem::path usual = "/etc/opensm/opensm.conf";
    const std::filesystem::path fedoras = "/etc/rdma/opensm.conf";
    const auto is_there = [&](const std::filesystem::path& file) {
        std::error_code ignored;
        return exists(root / file.relative_path(), ignored);
    };
    return !is_there(usual) && is_there(fedoras) ? fedoras : usual;
}

}  // namespace ibweave
