// One line of JSON that describes the tables, then their entries as bytes, then a checksum. In
// JSON the entries of a large fabric would take ten times the room and time.

#include "formats/state/state_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "formats/tables/vls_json.hpp"
#include "formats/text/json_fields.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr unsigned state_format_version = 4;
constexpr double largest_load = 1e18;

class Checksum {
public:
    void add(const void* bytes, std::size_t count) {
        value_ = crc32_z(value_, static_cast<const Bytef*>(bytes), count);
    }
    std::string last_line() const { return fmt::format("\ncrc32 {:08x}\n", value_); }

private:
    uLong value_ = 0;
};

OrderedJson stored_form(const LftSnapshot& snapshot) {
    OrderedJson switches = OrderedJson::array();
    for (const LftSnapshot::Switch& known : snapshot.switches) {
        OrderedJson cables = OrderedJson::array();
        for (const LftSnapshot::Cable& cable : known.cables)
            cables.push_back(
                {number(cable.port), cable.peer, number(cable.peer_port), to_string(cable.rate)});
        switches.push_back(
            {{"guid", to_string(known.guid)}, {"rank", known.rank}, {"cables", std::move(cables)}});
        if (!known.further_ranks.empty()) switches.back()["further_ranks"] = known.further_ranks;
    }
    OrderedJson columns = OrderedJson::array();
    for (const auto& [destination, column] : snapshot.columns) {
        const auto [row, port, offset] = destination;
        columns.push_back({row, number(port), offset, number(column.lid)});
    }
    OrderedJson stored{{"switches", nullptr}, {"columns", std::move(columns)}};
    stored["switches"] = std::move(switches);
    if (snapshot.descents == Descents::Needed) stored["needed_descents"] = true;
    if (snapshot.descents == Descents::SparingHosts) stored["spares_hosts"] = true;
    return stored;
}

OrderedJson stored_form(const GuidPorts& ports) {
    OrderedJson list = OrderedJson::array();
    for (const auto& [guid, port] : ports) list.push_back({number(guid), number(port)});
    return list;
}

OrderedJson stored_form(const GridRecord& record) {
    OrderedJson stored;
    for (const auto [side, wraps, is_complete] : record.grid.axes()) {
        stored["axes"].push_back({side, wraps});
        if (is_complete) stored["complete_axes"].push_back(stored["axes"].size() - 1);
    }
    for (const auto& [guid, place] : record.places)
        stored["places"].push_back({number(guid), place});
    for (const auto& [guid, parent] : record.parents)
        stored["parents"].push_back({number(guid), number(parent)});
    return stored;
}

OrderedJson stored_form(const HostOrder& order) {
    OrderedJson stored{{"places", stored_form(order.places)}};
    if (order.rule == PathSelection::Rule::SubtreeRank) stored["arity"] = order.arity;
    return stored;
}

OrderedJson stored_form(const UnicastState& state, const StoredTrees& trees) {
    OrderedJson stored{{"version", state_format_version},
                       {"engine_asked", state.engine_asked},
                       {"lanes_asked", state.vls_asked},
                       {"engine", state.engine},
                       {"lateral_links", state.uses_lateral_links},
                       {"planned_peak", state.home_load.peak},
                       {"planned_floor", state.home_load.floor},
                       {"installed", nullptr},
                       {"trees", OrderedJson::array()}};
    // An ordered object copies all its members whenever it grows.
    stored.get_ref<OrderedJson::object_t&>().reserve(2 * stored.size());
    stored["installed"] = stored_form(state.installed);
    if (state.vls.count > 1) stored["lanes"] = stored_vls(state.vls);
    if (state.grid) stored["grid"] = stored_form(*state.grid);
    if (state.host_order) stored["host_order"] = stored_form(*state.host_order);
    if (state.home) stored["plan"] = stored_form(*state.home);
    if (state.whole) stored["whole"] = stored_form(state.whole->lfts);
    if (state.whole && state.whole->vls.count > 1)
        stored["whole_lanes"] = stored_vls(state.whole->vls);
    for (const JobId job : state.jobs) stored["jobs"].push_back(number(job));
    for (const auto& [lid, tree] : trees) {
        stored["trees"].push_back({{"mlid", number(lid)},
                                   {"weight", tree.weight},
                                   {"sl", tree.sl},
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

Guid read_guid_number(const JsonValue& value) {
    return read_small<Guid>(value, ~std::uint64_t{0});
}

GuidPorts read_guid_ports(const JsonValue& list) {
    GuidPorts ports;
    for (const JsonValue& item : list.items()) {
        const auto fields = fields_of(item, 2);
        ports.emplace_back(read_guid_number(fields[0]), read_port(fields[1]));
    }
    return ports;
}

HostOrder read_host_order(const JsonValue& stored) {
    HostOrder order{.places = read_guid_ports(stored.member("places"))};
    if (const auto arity = stored.optional_member("arity")) {
        order.rule = PathSelection::Rule::SubtreeRank;
        order.arity = read_small<unsigned>(*arity, number(last_port));
        if (!is_a_tree_size(order.arity, order.places.size()))
            arity->fail("no tree of this arity has that many hosts");
    }
    return order;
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
    if (axes.empty()) stored.fail("a grid needs an axis");
    if (const auto complete = stored.optional_member("complete_axes")) {
        for (const JsonValue& item : complete->items()) {
            const auto axis = read_small<std::size_t>(item, axes.size());
            if (axis == axes.size() || axes[axis].wraps) item.fail("no such axis can be complete");
            axes[axis].is_complete = true;
        }
    }
    GridRecord record{Grid(std::move(axes))};
    for (const JsonValue& item : stored.member("places").items()) {
        const auto fields = fields_of(item, 2);
        record.places[read_guid_number(fields[0])] = read_small<Grid::Place>(fields[1], size - 1);
    }
    if (const auto parents = stored.optional_member("parents")) {
        for (const JsonValue& item : parents->items()) {
            const auto fields = fields_of(item, 2);
            record.parents[read_guid_number(fields[0])] = read_guid_number(fields[1]);
        }
    }
    return record;
}

/// Takes the entries from `input`.
LftSnapshot read_snapshot(const JsonValue& stored, std::istream& input, Checksum& checksum) {
    const std::vector<JsonValue> switches = stored.member("switches").items();
    if (switches.empty() || switches.size() > most_switches)
        stored.fail("no subnet has this many switches");
    const auto read_row = [&](const JsonValue& value) {
        return read_small<LftSnapshot::Row>(value, switches.size() - 1);
    };
    LftSnapshot snapshot;
    if (const auto needed = stored.optional_member("needed_descents"); needed && needed->truth())
        snapshot.descents = Descents::Needed;
    if (const auto spares = stored.optional_member("spares_hosts"); spares && spares->truth())
        snapshot.descents = Descents::SparingHosts;
    for (const JsonValue& known : switches) {
        snapshot.switches.push_back(
            {read_guid(known.member("guid")), read_row(known.member("rank"))});
        if (const auto ranks = known.optional_member("further_ranks"))
            std::ranges::transform(ranks->items(),
                                   std::back_inserter(snapshot.switches.back().further_ranks),
                                   read_row);
        for (const JsonValue& cable : known.member("cables").items()) {
            const auto fields = fields_of(cable, 4);
            snapshot.switches.back().cables.push_back({read_port(fields[0]), read_row(fields[1]),
                                                       read_port(fields[2]),
                                                       parse_rate(fields[3].text())});
        }
    }
    for (const JsonValue& item : stored.member("columns").items()) {
        const auto fields = fields_of(item, 4);
        LftSnapshot::Column column{read_small<Lid>(fields[3], number(last_unicast_lid)),
                                   std::vector<Port>(switches.size())};
        if (!input.read(reinterpret_cast<char*>(column.entries.data()), std::ssize(switches)))
            item.fail("the file ends before these entries");
        checksum.add(column.entries.data(), column.entries.size());
        snapshot.columns[{read_row(fields[0]), read_port(fields[1]),
                          read_small<unsigned>(fields[2], 1U << largest_lmc)}] = std::move(column);
    }
    return snapshot;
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

    StoredState state{{{.engine_asked = root.member("engine_asked").text(),
                        .engine = root.member("engine").text(),
                        .installed = read_snapshot(root.member("installed"), input, checksum),
                        .home_load = {root.member("planned_peak").number_between(0, largest_load),
                                      root.member("planned_floor").number_between(0, largest_load)},
                        .uses_lateral_links = root.member("lateral_links").truth(),
                        .vls_asked = read_small<unsigned>(root.member("lanes_asked"), most_vls)}}};
    if (const auto vls = root.optional_member("lanes")) state.state.vls = read_vls(*vls);
    if (const auto grid = root.optional_member("grid")) state.state.grid = read_grid(*grid);
    if (const auto order = root.optional_member("host_order"))
        state.state.host_order = read_host_order(*order);
    if (const auto plan = root.optional_member("plan"))
        state.state.home = read_snapshot(*plan, input, checksum);
    if (const auto whole = root.optional_member("whole")) {
        const auto vls = root.optional_member("whole_lanes");
        state.state.whole = {read_snapshot(*whole, input, checksum),
                             vls ? read_vls(*vls) : VlSnapshot{}};
    }
    if (const auto jobs = root.optional_member("jobs")) {
        for (const JsonValue& job : jobs->items())
            state.state.jobs.insert(read_small<JobId>(job, ~std::uint64_t{0}));
    }
    if (const auto count = root.optional_member("rebalance"))
        state.rebalance = count->whole_number(~std::uint64_t{0});
    if (const auto record = root.optional_member("sm")) state.sm = read_sm_record(*record);
    for (const JsonValue& tree : root.member("trees").items()) {
        state.state.trees[read_multicast_lid(tree.member("mlid"))] = {
            read_guid_ports(tree.member("ports")), read_guid_ports(tree.member("home")),
            tree.member("weight").number_between(0, largest_load),
            read_small<unsigned>(tree.member("sl"), largest_sl)};
    }
    if (!std::ranges::equal(std::string(std::istreambuf_iterator(input), {}), checksum.last_line()))
        throw InputError(file_name + ": it is damaged: the checksum at its end does not match");
    return state;
}

void write_state(std::ostream& output, const UnicastState& state, const StoredTrees& trees,
                 std::optional<std::uint64_t> rebalance, const std::optional<SmRecord>& sm) {
    OrderedJson stored = stored_form(state, trees);
    if (rebalance) stored["rebalance"] = *rebalance;
    if (sm) stored["sm"] = sm_record_json(*sm);
    const std::string first_line =
        stored.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
    Checksum checksum;
    checksum.add(first_line.data(), first_line.size());
    output << first_line << '\n';
    const auto write_entries = [&](const LftSnapshot& snapshot) {
        for (const auto& [destination, column] : snapshot.columns) {
            output.write(reinterpret_cast<const char*>(column.entries.data()),
                         std::ssize(column.entries));
            checksum.add(column.entries.data(), column.entries.size());
        }
    };
    write_entries(state.installed);
    if (state.home) write_entries(*state.home);
    if (state.whole) write_entries(state.whole->lfts);
    output << checksum.last_line();
}

}  // namespace ibweave
