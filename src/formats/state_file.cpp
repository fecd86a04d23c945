// One line of JSON that describes the tables, then their entries as bytes, then a checksum. In
// JSON the entries of a large fabric would take ten times the room and time.

#include "formats/state_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "formats/json_fields.hpp"
#include "formats/lanes_json.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr unsigned state_format_version = 2;
constexpr double largest_strain = 1e18;

class Checksum {
public:
    void add(const void* bytes, std::size_t count) {
        value_ = crc32_z(value_, static_cast<const Bytef*>(bytes), count);
    }
    std::string last_line() const { return fmt::format("\ncrc32 {:08x}\n", value_); }

private:
    uLong value_ = 0;
};

OrderedJson stored_form(const Chart& chart) {
    OrderedJson switches = OrderedJson::array();
    for (const Chart::Switch& known : chart.switches) {
        OrderedJson cables = OrderedJson::array();
        for (const Chart::Cable& cable : known.cables)
            cables.push_back(
                {number(cable.port), cable.peer, number(cable.peer_port), to_string(cable.rate)});
        switches.push_back(
            {{"guid", to_string(known.guid)}, {"rank", known.rank}, {"cables", std::move(cables)}});
        if (!known.further_ranks.empty()) switches.back()["further_ranks"] = known.further_ranks;
    }
    OrderedJson columns = OrderedJson::array();
    for (const auto& [destination, column] : chart.columns) {
        const auto [row, port, offset] = destination;
        columns.push_back({row, number(port), offset, number(column.lid)});
    }
    OrderedJson stored{{"switches", nullptr}, {"columns", std::move(columns)}};
    stored["switches"] = std::move(switches);
    if (chart.descents == Descents::Needed) stored["needed_descents"] = true;
    return stored;
}

OrderedJson stored_form(const Jacks& jacks) {
    OrderedJson list = OrderedJson::array();
    for (const auto& [guid, port] : jacks) list.push_back({number(guid), number(port)});
    return list;
}

OrderedJson stored_form(const GridRecord& record) {
    OrderedJson stored;
    for (const auto [side, wraps] : record.grid.axes()) stored["axes"].push_back({side, wraps});
    for (const auto& [guid, place] : record.places)
        stored["places"].push_back({number(guid), place});
    return stored;
}

/// The lowest that can hold it, so that a standby with an earlier release can read most files.
unsigned version_for(const Memory& memory) {
    return memory.installed.descents == Descents::All && memory.planned().descents == Descents::All
               ? 1
               : state_format_version;
}

OrderedJson stored_form(const Memory& memory) {
    OrderedJson stored{{"version", version_for(memory)},
                       {"engine_asked", memory.engine_asked},
                       {"lanes_asked", memory.lanes_asked},
                       {"engine", memory.engine},
                       {"lateral_links", memory.uses_lateral_links},
                       {"planned_peak", memory.planned_strain.peak},
                       {"planned_floor", memory.planned_strain.floor},
                       {"installed", nullptr},
                       {"trees", OrderedJson::array()}};
    // An ordered object copies all its members whenever it grows.
    stored.get_ref<OrderedJson::object_t&>().reserve(2 * stored.size());
    stored["installed"] = stored_form(memory.installed);
    if (memory.lanes.count > 1) stored["lanes"] = stored_lanes(memory.lanes);
    if (memory.grid) stored["grid"] = stored_form(*memory.grid);
    if (memory.plan) stored["plan"] = stored_form(*memory.plan);
    for (const auto& [lid, tree] : memory.trees) {
        stored["trees"].push_back({{"mlid", number(lid)},
                                   {"weight", tree.weight},
                                   {"sl", tree.service_level},
                                   {"ports", stored_form(tree.installed)},
                                   {"home", stored_form(tree.home)}});
    }
    return stored;
}

std::vector<JsonValue> fields_of(const JsonValue& list, std::size_t count) {
    std::vector<JsonValue> fields = list.items();
    if (fields.size() != count) list.fail(fmt::format("expected {} values", count));
    return fields;
}

template <typename Small>
Small read_small(const JsonValue& value, std::uint64_t largest) {
    return static_cast<Small>(value.whole_number(largest));
}

Port read_port(const JsonValue& value) {
    return read_small<Port>(value, number(last_port));
}

Jacks read_jacks(const JsonValue& list) {
    Jacks jacks;
    for (const JsonValue& item : list.items()) {
        const auto fields = fields_of(item, 2);
        jacks.emplace_back(read_small<Guid>(fields[0], ~std::uint64_t{0}), read_port(fields[1]));
    }
    return jacks;
}

GridRecord read_grid(const JsonValue& stored) {
    std::vector<Grid::Axis> axes;
    Grid::Place size = 1;
    for (const JsonValue& item : stored.member("axes").items()) {
        const auto fields = fields_of(item, 2);
        axes.push_back(
            {read_small<unsigned>(fields[0], Grid::most_places / size), fields[1].truth()});
        if (axes.back().side < 2) item.fail("a side must be at least 2");
        size *= axes.back().side;
    }
    GridRecord record{Grid(std::move(axes))};
    for (const JsonValue& item : stored.member("places").items()) {
        const auto fields = fields_of(item, 2);
        record.places[read_small<Guid>(fields[0], ~std::uint64_t{0})] =
            read_small<Grid::Place>(fields[1], size - 1);
    }
    return record;
}

/// Takes the entries from `input`.
Chart read_chart(const JsonValue& stored, std::istream& input, Checksum& checksum) {
    const std::vector<JsonValue> switches = stored.member("switches").items();
    if (switches.empty() || switches.size() > most_switches)
        stored.fail("no subnet has this many switches");
    const auto read_row = [&](const JsonValue& value) {
        return read_small<Chart::Row>(value, switches.size() - 1);
    };
    Chart chart;
    if (const auto needed = stored.optional_member("needed_descents"); needed && needed->truth())
        chart.descents = Descents::Needed;
    for (const JsonValue& known : switches) {
        chart.switches.push_back({read_guid(known.member("guid")), read_row(known.member("rank"))});
        if (const auto ranks = known.optional_member("further_ranks"))
            std::ranges::transform(
                ranks->items(), std::back_inserter(chart.switches.back().further_ranks), read_row);
        for (const JsonValue& cable : known.member("cables").items()) {
            const auto fields = fields_of(cable, 4);
            chart.switches.back().cables.push_back({read_port(fields[0]), read_row(fields[1]),
                                                    read_port(fields[2]),
                                                    parse_rate(fields[3].text())});
        }
    }
    for (const JsonValue& item : stored.member("columns").items()) {
        const auto fields = fields_of(item, 4);
        Chart::Column column{read_small<Lid>(fields[3], number(last_unicast_lid)),
                             std::vector<Port>(switches.size())};
        if (!input.read(reinterpret_cast<char*>(column.entries.data()), std::ssize(switches)))
            item.fail("the file ends before these entries");
        checksum.add(column.entries.data(), column.entries.size());
        chart.columns[{read_row(fields[0]), read_port(fields[1]),
                       read_small<unsigned>(fields[2], 1U << largest_lmc)}] = std::move(column);
    }
    return chart;
}

}  // namespace

StoredState read_state(std::istream& input, const std::string& file_name) {
    std::string first_line;
    std::getline(input, first_line);
    Checksum checksum;
    checksum.add(first_line.data(), first_line.size());
    std::istringstream header(std::move(first_line));
    const JsonDocument document(header, file_name);
    const JsonValue root = document.root();
    require_known_version(root.member("version"), state_format_version);

    StoredState state{
        {.engine_asked = root.member("engine_asked").text(),
         .engine = root.member("engine").text(),
         .installed = read_chart(root.member("installed"), input, checksum),
         .planned_strain = {root.member("planned_peak").number_between(0, largest_strain),
                            root.member("planned_floor").number_between(0, largest_strain)},
         .uses_lateral_links = root.member("lateral_links").truth(),
         .lanes_asked = read_small<unsigned>(root.member("lanes_asked"), most_lanes)}};
    if (const auto lanes = root.optional_member("lanes")) state.memory.lanes = read_lanes(*lanes);
    if (const auto grid = root.optional_member("grid")) state.memory.grid = read_grid(*grid);
    if (const auto plan = root.optional_member("plan"))
        state.memory.plan = read_chart(*plan, input, checksum);
    if (const auto count = root.optional_member("rebalance"))
        state.rebalance = count->whole_number(~std::uint64_t{0});
    for (const JsonValue& tree : root.member("trees").items()) {
        state.memory.trees[read_multicast_lid(tree.member("mlid"))] = {
            read_jacks(tree.member("ports")), read_jacks(tree.member("home")),
            tree.member("weight").number_between(0, largest_strain),
            read_small<unsigned>(tree.member("sl"), largest_service_level)};
    }
    if (!std::ranges::equal(std::string(std::istreambuf_iterator(input), {}), checksum.last_line()))
        throw InputError(file_name + ": it is damaged: the checksum at its end does not match");
    return state;
}

void write_state(std::ostream& output, const Memory& memory,
                 std::optional<std::uint64_t> rebalance) {
    OrderedJson stored = stored_form(memory);
    if (rebalance) stored["rebalance"] = *rebalance;
    const std::string first_line = stored.dump();
    Checksum checksum;
    checksum.add(first_line.data(), first_line.size());
    output << first_line << '\n';
    const auto write_entries = [&](const Chart& chart) {
        for (const auto& [destination, column] : chart.columns) {
            output.write(reinterpret_cast<const char*>(column.entries.data()),
                         std::ssize(column.entries));
            checksum.add(column.entries.data(), column.entries.size());
        }
    };
    write_entries(memory.installed);
    if (memory.plan) write_entries(*memory.plan);
    output << checksum.last_line();
}

}  // namespace ibweave
