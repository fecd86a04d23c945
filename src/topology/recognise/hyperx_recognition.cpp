// Finds a HyperX in the cabling.
//
// Idea. Every triangle of a HyperX lies in one line. So the line through a cable is what grows from
// it by adding each switch that has cables to two members. The lines through one switch are the
// axes, and each other switch then has one place that fits its cables.
//
// Invariant. Faults hide triangles but make none. The result is checked cable by cable, and a few
// first switches are tried.
//
// Cost. Other graphs fail at the first switch's neighbours. A HyperX takes a look at each two
// cables of each switch.

#include "topology/recognise/hyperx_recognition.hpp"

#include "support/sequences.hpp"
#include "topology/recognise/grid_recognition.hpp"

namespace ibweave {

namespace {

constexpr std::size_t origins_tried = 12;

using Line = std::vector<SwitchIndex>;

Line line_through(const SwitchGraph& graph, SwitchIndex one, SwitchIndex other) {
    Line line{one, other};
    std::vector<unsigned> cables_to_line(graph.switch_count());
    cables_to_line[one] = cables_to_line[other] = 2;
    for (std::size_t done = 0; done < line.size(); ++done) {
        for (const Bundle& bundle : graph.neighbours(line[done])) {
            if (++cables_to_line[bundle.peer] == 2) line.push_back(bundle.peer);
        }
    }
    std::sort(line.begin() + 1, line.end());
    return line;
}

/// Each begins with `origin`. None if they span too many places for the switches.
std::vector<Line> lines_through(const SwitchGraph& graph, SwitchIndex origin) {
    std::vector<Line> lines;
    std::vector<bool> is_on_a_line(graph.switch_count());
    std::size_t places = 1;
    for (const Bundle& bundle : graph.neighbours(origin)) {
        if (is_on_a_line[bundle.peer]) continue;
        lines.push_back(line_through(graph, origin, bundle.peer));
        for (const SwitchIndex at : lines.back()) is_on_a_line[at] = true;
        places *= lines.back().size();
        if (3 * places > 4 * std::size_t{graph.switch_count()}) return {};
    }
    return places >= graph.switch_count() ? lines : std::vector<Line>();
}

std::optional<Embedding> hyperx_around(const SwitchGraph& graph, SwitchIndex origin) {
    const std::vector<Line> lines = lines_through(graph, origin);
    std::vector<Grid::Axis> axes;
    axes.reserve(lines.size());
    for (const Line& line : lines)
        axes.push_back({static_cast<unsigned>(line.size()), line.size() == 3, line.size() > 3});
    Embedding partial{Grid(axes), std::vector<Grid::Place>(graph.switch_count(), no_index)};
    if (lines.size() < 2 || !partial.grid.is_hyperx()) return std::nullopt;
    for (std::size_t axis = 0; axis < lines.size(); ++axis) {
        for (unsigned value = 0; value < lines[axis].size(); ++value)
            partial.places[lines[axis][value]] = partial.grid.with(0, axis, value);
    }
    return complete_embedding(graph, std::move(partial));
}

/// The pods of a tree with a few lateral cables fit the lines too, with half of their cables.
bool has_most_of_its_cables(const SwitchGraph& graph, const Embedding& found) {
    std::size_t ends = 0;
    for (SwitchIndex at = 0; at < graph.switch_count(); ++at) ends += graph.neighbours(at).size();
    return ends / 2 >= 3 * count_missing_links(graph, found);
}

}  // namespace

std::optional<Embedding> recognise_hyperx(const SwitchGraph& graph) {
    const std::vector origins = sorted_indices(
        graph.switch_count(), std::greater{}, [&](auto at) { return graph.neighbours(at).size(); });
    for (std::size_t tried = 0; tried < std::min(origins.size(), origins_tried); ++tried) {
        auto found = hyperx_around(graph, origins[tried]);
        if (found && has_most_of_its_cables(graph, *found)) return found;
    }
    return std::nullopt;
}

}  // namespace ibweave
