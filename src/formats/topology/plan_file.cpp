#include "formats/topology/plan_file.hpp"

#include <algorithm>
#include <array>
#include <ostream>

#include "formats/text/csv.hpp"
#include "formats/text/line_reader.hpp"
#include "support/text.hpp"

namespace ibweave {

namespace {

constexpr std::size_t most_lines_above_a_plan = 100;
constexpr std::size_t most_lines_in_a_row = 20;
constexpr std::size_t most_planned_cables = 1'000'000;
constexpr std::array plan_columns{"StartDevice", "StartPort", "EndDevice", "EndPort"};

struct PlanHeading {
    char separator = ',';
    std::array<std::size_t, plan_columns.size()> columns{};
};

std::optional<PlanHeading> as_plan_heading(const LineReader& lines, std::string_view line) {
    for (const char separator : {',', ';', '\t'}) {
        std::vector<std::string> names =
            split_csv(line, separator).value_or(std::vector<std::string>());
        for (std::string& name : names) {
            name.erase(0, name.find_last_of("#:") + 1);
            std::erase_if(name, [](char letter) { return letter == ' ' || letter == '_'; });
        }
        if (!find_column(names, plan_columns[0])) continue;
        PlanHeading heading{separator};
        for (std::size_t index = 0; index < plan_columns.size(); ++index) {
            const auto column = find_column(names, plan_columns.at(index));
            if (!column) lines.fail("the plan has no column {}", plan_columns.at(index));
            heading.columns.at(index) = *column;
        }
        return heading;
    }
    return std::nullopt;
}

/// A note in quotes may have line breaks.
std::vector<std::string> read_plan_row(LineReader& lines, std::string text, char separator) {
    const std::size_t first = lines.line_number();
    for (;;) {
        if (auto row = split_csv(text, separator)) return std::move(*row);
        const auto more = lines.next();
        if (!more || lines.line_number() == first + most_lines_in_a_row)
            fail_at(lines.file_name(), first, "a quote is not closed");
        text.append("\n").append(*more);
    }
}

/// Nothing for a comment, an empty row, or a port with no far end.
std::optional<PlannedCable> read_planned_cable(LineReader& lines, std::string_view line,
                                               const PlanHeading& heading) {
    const bool is_marked = line.starts_with('#');
    if (is_marked && heading.columns[0] == 0) return std::nullopt;
    const std::vector<std::string> row = read_plan_row(lines, std::string(line), heading.separator);
    std::array<std::string, plan_columns.size()> cells;
    std::ranges::transform(heading.columns, cells.begin(), [&](std::size_t column) {
        return column < row.size() ? row[column] : "";
    });
    if (cells[2].empty() && cells[3].empty() && (is_marked || cells[0].empty() == cells[1].empty()))
        return std::nullopt;
    if (const auto* empty = std::ranges::find(cells, ""); empty != cells.end())
        lines.fail("{} is empty", plan_columns.at(empty - cells.begin()));
    return PlannedCable{{cells[0], cells[1]},
                        {cells[2], cells[3]},
                        fmt::format("{}:{}", escape(lines.file_name()), lines.line_number())};
}

}  // namespace

std::optional<CablingPlan> read_plan(std::istream& input, const std::string& file_name) {
    LineReader lines(input, file_name);
    lines.keep_tabs();
    std::optional<PlanHeading> heading;
    CablingPlan plan;
    while (const auto line = lines.next()) {
        if (const auto next = as_plan_heading(lines, *line)) {
            heading = next;
        } else if (!heading) {
            if (lines.line_number() == most_lines_above_a_plan) break;
        } else {
            if (auto cable = read_planned_cable(lines, *line, *heading))
                plan.push_back(std::move(*cable));
            if (plan.size() > most_planned_cables)
                lines.fail("a plan may have {} rows", most_planned_cables);
        }
    }
    if (heading && plan.empty()) lines.fail("the plan has no cable");
    return heading ? std::optional(std::move(plan)) : std::nullopt;
}

void write_plan(std::ostream& output, const CablingPlan& plan) {
    output << "#StartDevice,StartPort,EndDevice,EndPort,LinkType\n";
    for (const auto& [start, end, origin] : plan)
        output << fmt::format("{},{},{},{},Data\n", as_csv(start.device), as_csv(start.port),
                              as_csv(end.device), as_csv(end.port));
}

}  // namespace ibweave
