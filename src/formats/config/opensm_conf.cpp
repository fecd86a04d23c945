#include "formats/config/opensm_conf.hpp"

#include <istream>

#include "formats/text/scanner.hpp"

namespace ibweave {

OpenSmConf read_opensm_conf(std::istream& input, const std::string& /*file_name*/) {
    OpenSmConf conf;
    for (std::string line; std::getline(input, line);) {
        Scanner words(trimmed(std::string_view(line).substr(0, line.find('#'))));
        const std::string key(words.word());
        std::string_view value = trimmed(words.rest());
        if (value.size() > 1 && value.front() == value.back() &&
            (value.front() == '"' || value.front() == '\''))
            value = value.substr(1, value.size() - 2);
        if (value.empty() || value == "(null)")
            conf.erase(key);
        else
            conf[key] = value;
    }
    return conf;
}

}  // namespace ibweave
