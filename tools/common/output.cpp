#include "tools/common/output.hpp"

#include <unistd.h>
#include <algorithm>
#include <array>

#include "formats/text/output_directory.hpp"

namespace ibweave {

namespace {

constexpr const char* clear_line = "\r\x1b[K";
constexpr std::size_t bar_width = 40;

}  // namespace

void print_json(const Json& object) {
    std::cout << object.dump(2, ' ', true, Json::error_handler_t::replace) << '\n';
}

void print_error(const std::string& message, bool json) {
    std::cerr << "ibweave: " << message << '\n';
    if (json) print_json({{"error", message}});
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

Json transition_json(const Transition& transition, Writing writing) {
    Json stages = Json::array();
    for (const StageFigures& stage : transition.stages) {
        stages.push_back({{"entries", stage.entries},
                          {"blocks", stage.blocks},
                          {"blanked_entries", stage.blanked},
                          {"multicast_masks", stage.masks},
                          {"trees_cut", stage.trees_cut},
                          {"after_activation", stage.after_activation},
                          {"mix", to_string(stage.safety)}});
    }
    const StageFigures total = total_of(transition.stages);
    const TransitionSafety mix = writing == Writing::AtOnce ? transition.at_once : total.safety;
    return {{"repaired", transition.repaired},
            {"entries", transition.rewrites.entries},
            {"blocks", transition.rewrites.blocks},
            {"rerouted_entries", transition.rewrites.rerouted},
            {"forced_entries", transition.rewrites.forced},
            {"multicast_masks", transition.masks},
            {"changed_levels", transition.sls},
            {"mix", to_string(mix)},
            {"loop", mix == TransitionSafety::Unsafe ? Json(transition.loop) : Json()},
            {"mix_at_once", to_string(transition.at_once)},
            {"blanked_entries", total.blanked},
            {"stages", std::move(stages)}};
}

Json drains_json(std::span<const Drain> drains) {
    Json list = Json::array();
    for (const Drain& drain : drains)
        list.push_back(
            {{"name", drain.name}, {"state", to_string(drain.state)}, {"text", describe(drain)}});
    return list;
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

ProgressBar::~ProgressBar() {
    if (drawn_at_ > 0) std::cerr << clear_line;
}

void ProgressBar::show(std::size_t done, std::size_t total) {
    seconds_ += stopwatch_.lap();
    if (seconds_ < drawn_at_ + 1 || isatty(STDERR_FILENO) == 0) return;
    drawn_at_ = seconds_;
    std::cerr << fmt::format(
        "{}[{:<{}}] {} of {}, {:.0f} s left", clear_line,
        std::string(bar_width * done / total, '#'), bar_width, done, total,
        seconds_ * static_cast<double>(total - done) / static_cast<double>(done));
}

}  // namespace ibweave
