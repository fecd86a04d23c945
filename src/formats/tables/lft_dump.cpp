#include "formats/tables/lft_dump.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <ostream>

#include "formats/text/line_reader.hpp"
#include "formats/text/node_description.hpp"
#include "formats/text/scanner.hpp"
#include "support/errors.hpp"

namespace ibweave {

namespace {

class TableParser {
public:
    TableParser(LineReader& lines, const Fabric& fabric, const LidRecords& records)
        : lines_(lines),
          fabric_(fabric),
          records_(records),
          rows_(fabric.switch_count()),
          owners_(number(first_multicast_lid)) {
        while (const auto text = lines.next()) read_line(Scanner(*text));
        finish_table();
        if (std::ranges::all_of(rows_, &std::vector<Port>::empty))
            throw InputError(lines.file_name() + ": it holds no LFT of any switch of this fabric");
    }

    /// By LID: the port that a comment names, or zero.
    const std::vector<Guid>& owners() const { return owners_; }

    /// dump_fts and ibroute do not read a last block that has just one entry. That entry would seem
    /// to be missing from the switches.
    void require_last_block(const LidMap& lids) const {
        const auto has_it = [&](const std::vector<Port>& row) { return row.size() > lone_top_; };
        if (lone_top_ == 0 || lids.owner(static_cast<Lid>(lone_top_)) == no_index ||
            std::ranges::any_of(rows_, has_it))
            return;
        throw InputError(
            "{}: the dump is short: dump_fts and ibroute leave out the highest LID, here {:#06x}, "
            "when it is a multiple of 64; use ibweave discover --lfts, or opensm-lfts.dump",
            lines_.file_name(), lone_top_);
    }

    Lfts tables(Lid highest) const {
        Lfts tables(fabric_.switch_count(), highest);
        for (Lid lid{1}; lid <= highest; lid = lid + 1) {
            const std::span<Port> column = tables.column(lid);
            for (SwitchIndex at = 0; at < column.size(); ++at) {
                if (number(lid) < rows_[at].size()) column[at] = rows_[at][number(lid)];
            }
        }
        return tables;
    }

private:
    /// What is known of the table that is being read.
    struct Progress {
        std::size_t first_line = 0;
        std::string name;
        std::uint64_t announced =
            0;  ///< The highest LID, if the heading has it and no last line has come.
        std::uint64_t reached = 0;
        std::size_t conflict_line = 0;
        std::uint64_t conflict = 0;
        bool is_by_port_guid = false;
    };

    void read_line(Scanner line) {
        if (line.has_hexadecimal_prefix()) {
            if (!in_multicast_table_) read_entry(line);
        } else if (line.take("Unicast") && line.take("lids")) {
            start_table(line, "guid");
        } else if (line.take("Multicast") && line.take("mlids")) {
            in_multicast_table_ = true;
        } else if (Scanner(line).word().ends_with("dump_ucast_routes:")) {
            start_table(line, "Switch");
        } else if (line.take("Lid") && line.take("Out")) {
            tables_have_last_lines_ = true;
            if (progress_.announced % lft_block_size == 0 &&
                progress_.announced <= number(last_unicast_lid))
                lone_top_ = std::max(lone_top_, progress_.announced);
        } else if (line.decimal() && line.rest().ends_with("dumped")) {
            tables_have_last_lines_ = true;
            progress_.announced = 0;
        }
    }

    /// ibroute can fail after its last entry, so a table that reaches its end needs no last line.
    void finish_table() const {
        if (progress_.reached < progress_.announced &&
            (tables_have_last_lines_ || lines_.ended_within_line()))
            fail_at(lines_.file_name(), progress_.first_line,
                    fmt::format("the table of {} is cut short: it should reach LID {:#06x}, but is "
                                "truncated at {:#06x}; dump it again",
                                progress_.name, progress_.announced, progress_.reached));
        if (progress_.conflict_line != 0)
            fail_at(lines_.file_name(), progress_.conflict_line,
                    fmt::format("LID {:#06x} has two different entries in this table",
                                progress_.conflict));
    }

    void start_table(Scanner line, std::string_view before_guid) {
        finish_table();
        in_multicast_table_ = false;
        progress_ = {.first_line = lines_.line_number(),
                     .is_by_port_guid = line.take(by_port_guid)};
        if (line.take("[") && line.integer() && line.take("-"))
            progress_.announced = line.integer().value_or(0);
        const auto own_lid =
            line.take("]") && line.take("of") && line.take("switch") && line.take("Lid")
                ? line.decimal()
                : std::nullopt;
        const auto guid = line.skip_past(before_guid) ? line.hexadecimal() : std::nullopt;
        if (!guid) lines_.fail("this table's heading names no switch GUID");
        progress_.name = own_lid
                             ? fmt::format("switch LID {} ({})", *own_lid, to_string(Guid{*guid}))
                             : "switch " + to_string(Guid{*guid});
        const auto at = fabric_.find_switch(Guid{*guid});
        unknown_switch_.clear();
        row_ = at ? &rows_[*at] : &unknown_switch_;
        if (!row_->empty()) lines_.fail("switch {} has a second table", to_string(Guid{*guid}));
    }

    void read_entry(Scanner line) {
        if (row_ == nullptr) lines_.fail("this entry comes before any \"Unicast lids\" heading");
        auto lid = line.hexadecimal();
        if (line.take(":") && line.take("UNREACHABLE")) return;
        const auto port = line.decimal();
        if (!lid || !port || *port > number(no_port))
            lines_.fail("expected a LID and a port, such as 0x0005 001");
        if (progress_.is_by_port_guid) {
            const Lid base = base_lid_named_in(line);
            if (base == no_lid) return;
            *lid += number(base);
        }
        if (*lid > number(last_unicast_lid)) lines_.fail("{:#x} is not a unicast LID", *lid);
        if (*lid >= row_->size()) row_->resize(*lid + 1, no_port);
        const Port earlier = std::exchange((*row_)[*lid], static_cast<Port>(*port));
        if (earlier != no_port && number(earlier) != *port && progress_.conflict_line == 0) {
            progress_.conflict_line = lines_.line_number();
            progress_.conflict = *lid;
        }
        progress_.reached = std::max(progress_.reached, *lid);
        if (owners_[*lid] == Guid{} && line.skip_past("portguid"))
            owners_[*lid] = Guid{line.hexadecimal().value_or(0)};
    }

    Lid base_lid_named_in(Scanner line) const {
        const auto guid = line.take("portguid") ? line.hexadecimal() : std::nullopt;
        if (!guid) lines_.fail("expected a portguid after the port");
        const auto owner = fabric_.find_endpoint(Guid{*guid});
        if (!owner) return no_lid;
        const auto record = records_.find(Guid{*guid});
        return record != records_.end() ? record->second.base : fabric_.endpoints()[*owner].lid;
    }

    LineReader& lines_;
    const Fabric& fabric_;
    const LidRecords& records_;
    std::vector<std::vector<Port>> rows_;
    std::vector<Port> unknown_switch_;
    std::vector<Port>* row_ = nullptr;
    std::vector<Guid> owners_;
    Progress progress_;
    std::uint64_t lone_top_ = 0;  ///< A LinearFDBTop that is the first entry of its block.
    bool in_multicast_table_ = false;
    bool tables_have_last_lines_ = false;
};

/// A port's block runs from the first LID that a comment gives it to the last.
LidRecords with_commented_owners(LidRecords records, const std::vector<Guid>& owners) {
    LidRecords commented;
    for (unsigned lid = 1; lid < owners.size(); ++lid) {
        if (owners[lid] == Guid{}) continue;
        LidBlock& block =
            commented.try_emplace(owners[lid], LidBlock{static_cast<Lid>(lid)}).first->second;
        block.size = lid - number(block.base) + 1;
    }
    records.merge(commented);
    return records;
}

constexpr SwitchIndex rows_at_once = 64;

std::string owner_comment(const Endpoint& owner) {
    const bool is_router = owner.kind == EndpointKind::Router;
    const char* type = owner.kind == EndpointKind::Management ? "Switch"
                       : is_router                            ? "Router"
                                                              : "Channel Adapter";
    return fmt::format(" # {} portguid {}: '{}'", type, to_string(owner.guid),
                       dumped_description(owner.description));
}

/// All switches' tables list the same LIDs and owners, so the text is made once and only the three
/// digits of each port are rewritten.
class TableText {
public:
    /// `before` and `after` stand around the port.
    void add_line(Lid lid, std::string_view before, std::string_view after) {
        text_.append(before).append(" ");
        slots_.push_back({lid, static_cast<std::uint32_t>(text_.size())});
        text_.append("000").append(after).append("\n");
    }

    const std::string& for_row(const std::uint8_t* row) {
        bool has_blanks = false;
        for (const Slot slot : slots_) {
            const unsigned port = row[number(slot.lid)];
            has_blanks |= port == number(no_port);
            char* digits = &text_[slot.offset];
            digits[0] = static_cast<char>('0' + port / 100);
            digits[1] = static_cast<char>('0' + port / 10 % 10);
            digits[2] = static_cast<char>('0' + port % 10);
        }
        return has_blanks ? without_blanks(row) : text_;
    }

private:
    struct Slot {
        Lid lid;
        std::uint32_t offset;
    };

    /// OpenSM's file engine refuses the whole file if it names port 255.
    const std::string& without_blanks(const std::uint8_t* row) {
        shortened_.clear();
        std::size_t kept_from = 0;
        for (const Slot slot : slots_) {
            if (row[number(slot.lid)] != number(no_port)) continue;
            const std::size_t line_start = text_.rfind('\n', slot.offset) + 1;
            shortened_.append(text_, kept_from, line_start - kept_from);
            kept_from = text_.find('\n', slot.offset) + 1;
        }
        return shortened_.append(text_, kept_from);
    }

    std::string text_;
    std::string shortened_;
    std::vector<Slot> slots_;
};

TableText text_by_lid(const Fabric& fabric, const LidMap& lids, bool name_owners) {
    TableText text;
    for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1) {
        if (const EndpointIndex owner = lids.owner(lid); owner != no_index)
            text.add_line(lid, fmt::format("{:#06x}", number(lid)),
                          name_owners ? owner_comment(fabric.endpoints()[owner]) : "");
    }
    return text;
}

/// An absent port's entries land on the LIDs from 0 on. So the owners of those come last.
TableText text_by_port_guid(const Fabric& fabric, const LidMap& lids) {
    TableText text;
    for (unsigned value = number(lids.highest()); value > 0; --value) {
        const auto lid = static_cast<Lid>(value);
        if (const EndpointIndex owner = lids.owner(lid); owner != no_index)
            text.add_line(lid, fmt::format("{:#x}", value - number(lids.block(owner).base)),
                          fmt::format(" portguid {:#x}", number(fabric.endpoints()[owner].guid)));
    }
    return text;
}

/// Calls `visit(switch, row)` for each switch in turn.
template <typename Visit>
void for_each_row(const Lfts& tables, Visit visit) {
    const std::size_t row_size = std::size_t{number(tables.highest_lid())} + 1;
    std::vector<std::uint8_t> storage(rows_at_once * row_size);
    std::vector<std::uint8_t*> rows;
    for (SwitchIndex row = 0; row < rows_at_once; ++row) rows.push_back(&storage[row * row_size]);

    for (SwitchIndex at = 0; at < tables.switch_count(); ++at) {
        if (at % rows_at_once == 0) {
            tables.copy_rows(
                at, std::span(rows).first(std::min(rows_at_once, tables.switch_count() - at)));
        }
        visit(at, rows[at % rows_at_once]);
    }
}

std::string lft_heading(const Fabric& fabric, const LidMap& lids, SwitchIndex at,
                        std::string_view range) {
    const Switch& owner = fabric.switches()[at];
    return fmt::format("Unicast lids {} of switch Lid {} guid {} ('{}'):\n", range,
                       number(lids.block(fabric.management_endpoint(at)).base),
                       to_string(owner.guid), dumped_description(owner.description));
}

}  // namespace

LftDump read_lft_dump(std::istream& input, const std::string& file_name, const Fabric& fabric,
                      const LidRecords& records) {
    LineReader lines(input, file_name, most_gibibytes_of_tables);
    const TableParser parser(lines, fabric, records);
    try {
        const LidMap lids = find_owners(fabric, with_commented_owners(records, parser.owners()));
        parser.require_last_block(lids);
        return {lids, parser.tables(lids.highest())};
    } catch (const RoutingError& conflict) {
        throw InputError("{}: {}", file_name, conflict.what());
    }
}

void write_lft_dump(std::ostream& output, const Fabric& fabric, const LidMap& lids,
                    const Lfts& tables, bool compact) {
    TableText with_owners = text_by_lid(fabric, lids, true);
    TableText bare = text_by_lid(fabric, lids, false);
    const unsigned highest = number(lids.highest());
    for_each_row(tables, [&](SwitchIndex at, const std::uint8_t* row) {
        output << lft_heading(fabric, lids, at, fmt::format("[0-{}]", highest))
               << (compact && at > 0 ? bare : with_owners).for_row(row)
               << fmt::format("{} lids dumped\n", highest);
    });
}

void write_lfts_file(std::ostream& output, const Fabric& fabric, const LidMap& lids,
                     const Lfts& tables) {
    TableText text = text_by_port_guid(fabric, lids);
    for_each_row(tables, [&](SwitchIndex at, const std::uint8_t* row) {
        output << lft_heading(fabric, lids, at, by_port_guid) << text.for_row(row);
    });
}

}  // namespace ibweave
