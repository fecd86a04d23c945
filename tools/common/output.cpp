#include "tools/common/output.hpp"
#include "formats/text/output_directory.hpp"

#include <fmt/core.h>
#include <iostream>

#include <algorithm>
#include <array>

namespace ibweave {

void print_json(const Json& object) {
    std::cout << object.dump(2, ' ', true, Json::error_handler_t::replace) << '\n';
}

void print_error(const std::string& message, bool json) {
    std::cerr << "ibweave: " << message << '\n';
    if (json) print_json({{"error", message}});
}

void print_row(std::string_view heading, std::string_view text) {
    std::cout << fmt::format("{:<11}{}\n", heading, text);
}

std::string in_words(std::string_view key) {
    std::string words(key);
    std::ranges::replace(words, '_', ' ');
    return words;
}

void write_to(const std::string& file, const std::function<void(std::ostream&)>& write) {
    const std::filesystem::path path = std::filesystem::absolute(file);
    write_directory(path.parent_path(), std::array{OutputFile{path.filename(), write}});
}

void print_warning(const std::string& message) {
    std::cerr << "ibweave: warning: " << message << '\n';
}

void log_as_warning(Notice /*notice*/, const std::string& message) {
    print_warning(message);
}

Json transition_json(const Transition& transition) {
    return {{"repaired", transition.repaired},
            {"entries", transition.rewrites.entries},
            {"blocks", transition.rewrites.blocks},
            {"rerouted_entries", transition.rewrites.rerouted},
            {"forced_entries", transition.rewrites.forced},
            {"multicast_masks", transition.masks},
            {"changed_levels", transition.sls},
            {"mix", to_string(transition.safety)},
            {"loop", transition.loop.empty() ? Json() : Json(transition.loop)}};
}

Json link_json(const Fabric& fabric, LinkIndex index) {
    const Link& link = fabric.links()[index];
    const auto end = [](const auto& node, Port port) {
        Json named = name_json(node);
        named["port"] = number(port);
        return named;
    };
    Json object{{"from", end(fabric.switches()[link.owner], link.port)}, {"to", nullptr}};
    if (link.leads_to_switch())
        object["to"] = end(fabric.switches()[link.peer_switch], link.peer_port);
    if (link.leads_to_endpoint())
        object["to"] = end(fabric.endpoints()[link.peer_endpoint], link.peer_port);
    object["rate"] = link.rate.known() ? Json(to_string(link.rate)) : Json();
    return object;
}

}  // namespace ibweave
