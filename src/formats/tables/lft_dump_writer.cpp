// All switches' tables list the same LIDs and owners, so the text is made once and only the three
// digits of each port are rewritten.

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "formats/tables/lft_dump.hpp"
#include "formats/text/node_description.hpp"

namespace ibweave {

namespace {

constexpr SwitchIndex rows_at_once = 64;

std::string owner_comment(const Endpoint& owner) {
    const bool is_router = owner.kind == EndpointKind::Router;
    const char* type = owner.kind == EndpointKind::Management ? "Switch"
                       : is_router                            ? "Router"
                                                              : "Channel Adapter";
    return fmt::format(" # {} portguid {}: '{}'", type, to_string(owner.guid),
                       dumped_description(owner.description));
}

class TableText {
public:
    TableText(const Fabric& fabric, const LidMap& lids, bool name_owners) {
        for (Lid lid{1}; lid <= lids.highest(); lid = lid + 1) {
            if (lids.owner(lid) == no_index) continue;
            text_ += fmt::format("{:#06x} ", number(lid));
            slots_.push_back({lid, static_cast<std::uint32_t>(text_.size())});
            text_ += "000";
            if (name_owners) text_ += owner_comment(fabric.endpoints()[lids.owner(lid)]);
            text_ += '\n';
        }
        text_ += fmt::format("{} lids dumped\n", number(lids.highest()));
    }

    const std::string& for_row(const std::uint8_t* row) {
        for (const Slot slot : slots_) {
            const unsigned port = row[number(slot.lid)];
            char* digits = &text_[slot.offset];
            digits[0] = static_cast<char>('0' + port / 100);
            digits[1] = static_cast<char>('0' + port / 10 % 10);
            digits[2] = static_cast<char>('0' + port % 10);
        }
        return text_;
    }

private:
    struct Slot {
        Lid lid;
        std::uint32_t offset;
    };

    std::string text_;
    std::vector<Slot> slots_;
};

}  // namespace

void write_lft_dump(std::ostream& output, const Fabric& fabric, const LidMap& lids,
                    const Lfts& tables, bool compact) {
    TableText with_owners(fabric, lids, true);
    TableText bare(fabric, lids, false);
    const std::size_t row_size = std::size_t{number(tables.highest_lid())} + 1;
    std::vector<std::uint8_t> storage(rows_at_once * row_size);
    std::vector<std::uint8_t*> rows;
    for (SwitchIndex row = 0; row < rows_at_once; ++row) rows.push_back(&storage[row * row_size]);

    for (SwitchIndex at = 0; at < fabric.switch_count(); ++at) {
        if (at % rows_at_once == 0) {
            tables.copy_rows(
                at, std::span(rows).first(std::min(rows_at_once, fabric.switch_count() - at)));
        }
        const Switch& owner = fabric.switches()[at];
        output << fmt::format("Unicast lids [0-{}] of switch Lid {} guid {} ('{}'):\n",
                              number(lids.highest()),
                              number(lids.block(fabric.management_endpoint(at)).base),
                              to_string(owner.guid), dumped_description(owner.description))
               << (compact && at > 0 ? bare : with_owners).for_row(rows[at % rows_at_once]);
    }
}

}  // namespace ibweave
